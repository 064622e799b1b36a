use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use flockwork_core::{PerceptionKind, Random, Sees, SettingError, Targets, check, setters};
use flockwork_formulas::Formula;
use flockwork_formulas::language::{Criterion, Definition, Given, Mistake, Own, Type};
use serde::{Deserialize, Serialize};

/// The behaviors whose states a [`Condition`] can name, the areas and the fields.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    behaviors: Vec<Formula>,
    areas: BTreeMap<String, Entity>,
    fields: BTreeMap<String, Type>,
}

impl Vocabulary {
    /// Lets `sample` and `gradient` take these `fields`, by name and type.
    #[must_use]
    pub fn with_fields(mut self, fields: impl IntoIterator<Item = (String, Type)>) -> Self {
        self.fields.extend(fields);
        self
    }

    /// Adds the states of a `behavior`.
    #[must_use]
    pub fn with_behavior(mut self, behavior: &Formula) -> Self {
        self.behaviors.push(behavior.clone());
        self
    }

    /// Lets `inside` take this `name` for an `area`.
    #[must_use]
    pub fn with_area(mut self, name: &str, area: Entity) -> Self {
        self.areas.insert(name.to_owned(), area);
        self
    }
}

/// A formula that is true or false of a boid. Clones share the compiled formula.
///
/// It sees all that the formulas of a behavior do, and also `self.age`, `self.time_in_flock`, `self.arrived` and `inside(AREA)`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
#[non_exhaustive]
pub struct Condition {
    /// What `target` stands for: of several, the nearest. None by default.
    pub target: Targets,
    /// How far it looks for neighbors. By default as far as the boid's perception.
    pub range: Option<f32>,
    /// The same for the full angle of view, in radians.
    pub fov: Option<f32>,
    /// The same for the most neighbors.
    pub nearest: Option<u32>,
    /// The same for the flocks that it sees, which are all unless the perception says otherwise.
    pub sees: Option<Sees>,
    /// The same for which of the boids in range can be neighbors.
    pub kind: Option<PerceptionKind>,
    pub(super) areas: Vec<NamedArea>,
    pub(super) compiled: Arc<Compiled>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct NamedArea {
    /// Its number in the program's `Own::Inside`.
    pub number: usize,
    name: String,
    pub entity: Entity,
}

#[derive(Debug)]
pub(super) struct Compiled {
    definition: Definition,
    pub criterion: Criterion,
    pub params: Vec<f32>,
    /// What each number of `self` and `other` is, beyond those that all formulas have.
    pub readings: Vec<Reading>,
    pub states: Vec<NamedState>,
    /// It is made from the text, and keys the random numbers.
    pub stream: u64,
}

impl PartialEq for Compiled {
    fn eq(&self, other: &Self) -> bool {
        self.definition == other.definition && self.states == other.states
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Reading {
    Age,
    TimeInFlock,
    Arrived,
    State { number: usize, axis: usize },
}

/// A state, with the behaviors that have one of its name and width.
#[derive(Debug, PartialEq)]
pub(super) struct NamedState {
    pub name: String,
    width: usize,
    pub behaviors: Vec<Formula>,
}

fn states_of(behaviors: &[Formula]) -> Vec<NamedState> {
    let mut all = Vec::<NamedState>::new();
    for behavior in behaviors {
        for state in &behavior.program().states {
            let (name, width) = (state.name.clone(), state.next.len());
            match all.iter_mut().find(|it| it.name == name) {
                Some(known) => {
                    known.behaviors.extend((known.width == width).then(|| behavior.clone()))
                }
                None => all.push(NamedState { name, width, behaviors: vec![behavior.clone()] }),
            }
        }
    }
    all
}

impl Condition {
    /// A condition that names no state and no area, such as `"self.age > 30"`.
    ///
    /// # Errors
    /// Names the first mistake.
    pub fn new(when: &str) -> Result<Self, Mistake> {
        Self::with_vocabulary(when, &Vocabulary::default())
    }

    /// A condition that can name what the `vocabulary` has.
    ///
    /// # Errors
    /// Names the first mistake.
    pub fn with_vocabulary(when: &str, vocabulary: &Vocabulary) -> Result<Self, Mistake> {
        let formulas = [("when".to_owned(), when.to_owned())].into();
        Self::of(Definition { formulas, ..Definition::default() }, vocabulary)
    }

    /// The condition under the key `when` of a `definition`. That may also have parameters, named formulas such as
    /// `sum.fear`, and for a transition new values such as `set.energy`.
    ///
    /// # Errors
    /// Names the first mistake.
    pub fn of(mut definition: Definition, vocabulary: &Vocabulary) -> Result<Self, Mistake> {
        definition.fields.extend(vocabulary.fields.clone());
        let states = states_of(&vocabulary.behaviors);
        let (mut given, mut readings) = (Vec::new(), Vec::new());
        for (number, state) in states.iter().enumerate() {
            let kind = if state.width == 1 { Type::Number } else { Type::Vector };
            given.push(Given { name: &state.name, kind, is_state: true });
            readings.extend((0..state.width).map(|axis| Reading::State { number, axis }));
        }
        let built_in = [
            ("age", Type::Number, Reading::Age),
            ("time_in_flock", Type::Number, Reading::TimeInFlock),
            ("arrived", Type::Condition, Reading::Arrived),
        ];
        // A user's state of one of these names wins.
        for (name, kind, reading) in
            built_in.into_iter().filter(|it| states.iter().all(|state| state.name != it.0))
        {
            given.push(Given { name, kind, is_state: false });
            readings.push(reading);
        }
        let names = Vec::from_iter(vocabulary.areas.keys().map(String::as_str));
        let criterion = Criterion::new(&definition, &given, &names)?;
        let areas = criterion.program.own_inputs().filter_map(|input| {
            let Own::Inside(number) = input else { return None };
            Some(NamedArea {
                number,
                name: names[number].to_owned(),
                entity: vocabulary.areas[names[number]],
            })
        });
        let letters = definition.formulas.values().flat_map(|it| it.bytes()).map(u64::from);
        let (stream, params) =
            (Random::keyed(letters).bits(), definition.params.values().copied().collect());
        Ok(Self {
            areas: areas.collect(),
            compiled: Arc::new(Compiled {
                definition,
                criterion,
                params,
                readings,
                states,
                stream,
            }),
            target: Targets::default(),
            range: None,
            fov: None,
            nearest: None,
            sees: None,
            kind: None,
        })
    }

    setters! {
        with_target => target: Targets,
        with_range => range: Some(f32),
        with_fov => fov: Some(f32),
        with_nearest => nearest: Some(u32),
        with_sees => sees: Some(Sees),
        with_kind => kind: Some(PerceptionKind),
    }

    /// Whether it looks at neighbors.
    pub fn needs_neighbors(&self) -> bool {
        self.compiled.criterion.program.needs_neighbors()
    }

    /// Checks its settings.
    ///
    /// # Errors
    /// Names the first that is out of range or missing.
    pub fn validate(&self) -> Result<(), SettingError> {
        if self.target.is_empty() && self.compiled.criterion.program.needs_target() {
            return Err(SettingError::new("target", "is missing, and the formulas use it"));
        } else if self.nearest == Some(0) {
            return Err(SettingError::new("nearest", "must be at least 1"));
        }
        check::positive("range", self.range)
            .and(check::angle("fov", self.fov, std::f32::consts::TAU))
            .and(self.target.validate("target"))
    }

    /// Gives the `states` of a boid the new `values` that a [judge](super::Judge::new_values) has found. A value that is not
    /// finite changes nothing.
    pub(crate) fn set_states(
        &self,
        mut values: &[f32],
        states: &mut flockwork_core::RuleState<Formula>,
    ) {
        for (name, rows) in &self.compiled.criterion.sets {
            let own = values.split_off(..rows.len()).unwrap_or_default();
            let behaviors = self
                .compiled
                .states
                .iter()
                .filter(|it| it.name == *name)
                .flat_map(|it| &it.behaviors);
            let has_any = behaviors.clone().any(|it| it.state_of(states, name).is_some());
            for behavior in behaviors {
                if !has_any || behavior.state_of(states, name).is_some() {
                    let _ = behavior.set_state_of(states, name, own);
                }
            }
        }
    }

    /// Whether a file can hold it. It cannot hold the behaviors whose states it names.
    pub(crate) fn is_storable(&self) -> bool {
        Self::try_from(Stored::from(self.clone())).is_ok()
    }

    pub(crate) fn visit_entities(&mut self, visit: &mut dyn FnMut(&mut Entity)) {
        self.target.visit_entities(visit);
        Sees::visit(&mut self.sees, visit);
        self.areas.iter_mut().for_each(|area| visit(&mut area.entity));
    }
}

/// How a condition stands in a file.
#[derive(Serialize, Deserialize)]
struct Stored {
    definition: Definition,
    areas: BTreeMap<String, Entity>,
    target: Targets,
    range: Option<f32>,
    fov: Option<f32>,
    nearest: Option<u32>,
    sees: Option<Sees>,
    #[serde(default)]
    kind: Option<PerceptionKind>,
}

impl From<Condition> for Stored {
    fn from(
        Condition { target, range, fov, nearest, sees, kind, areas, compiled }: Condition,
    ) -> Self {
        let areas = areas.into_iter().map(|it| (it.name, it.entity)).collect();
        Self {
            definition: compiled.definition.clone(),
            areas,
            target,
            range,
            fov,
            nearest,
            sees,
            kind,
        }
    }
}

impl TryFrom<Stored> for Condition {
    type Error = Mistake;

    fn try_from(
        Stored { definition, areas, target, range, fov, nearest, sees, kind }: Stored,
    ) -> Result<Self, Mistake> {
        let plain = Self::of(definition, &Vocabulary { areas, ..Vocabulary::default() })?;
        Ok(Self { target, range, fov, nearest, sees, kind, ..plain })
    }
}
