//! The components that a checkpoint keeps in columns, and their forms in a file.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_ecs::component::Mutable;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::columns::{Codec, Holder, Kind, Rows, Visit};
use crate::behaviors::{self, Formation, Formula, Manual};
use crate::steering::{Behavior, VelocityResult};
use crate::{Blend, Body, Facing, Motion, Perception, ReportContacts, Rule, RuleState, Sees, Walk};

/// What is built in has this before its name, which keeps it apart from a user's behavior of the same name.
pub(super) const BUILT_IN: &str = "flockwork::";

pub(super) type KindsByName = BTreeMap<String, Arc<dyn Kind>>;

#[derive(Resource, Clone)]
pub(crate) struct Kinds {
    /// The state of each behavior that has one.
    pub(super) states: Arc<KindsByName>,
    /// The settings and rules that a boid can have of its own.
    pub(super) own: Arc<KindsByName>,
}

impl Default for Kinds {
    fn default() -> Self {
        let settings = [
            (
                "perception",
                codec::<Perception, Perception>(|it, visit| Sees::visit(&mut it.sees, visit)),
            ),
            ("motion", codec::<Motion, Motion>(|_, _| {})),
            ("body", codec::<Body, Body>(|_, _| {})),
            ("blend", codec::<Blend, BlendForm>(|_, _| {})),
            ("walk", codec::<Walk, (Walk, bool)>(|_, _| {})),
            ("facing", codec::<Facing, Facing>(|_, _| {})),
            ("contacts", codec::<ReportContacts, Marker>(|_, _| {})),
            ("disabled", codec::<Disabled, Marker>(|_, _| {})),
            (Formula::NAME, codec::<Rule<Formula>, NoForm>(Rule::visit_entities)),
            (Manual::NAME, codec::<Rule<Manual>, RuleForm<ManualForm>>(Rule::visit_entities)),
        ];
        let mut own =
            BTreeMap::from(settings.map(|(name, kind)| (format!("{BUILT_IN}{name}"), kind)));
        macro_rules! add {
            ($kind:ident $behavior:ident) => {{
                use behaviors::$behavior as B;
                own.insert(
                    format!("{BUILT_IN}{}", B::NAME),
                    codec::<Rule<B>, RuleForm<BuiltIn<B>>>(Rule::visit_entities),
                )
            }};
        }
        crate::__built_in_behaviors!(add);
        Self { states: Arc::default(), own: own.into() }
    }
}

impl Kinds {
    /// Makes checkpoints hold the states and the rules of `B`.
    pub fn register<B: Behavior>(&mut self) {
        let mut is_built_in =
            [TypeId::of::<Manual>(), TypeId::of::<Formula>()].contains(&TypeId::of::<B>());
        macro_rules! compare {
            ($kind:ident $behavior:ident) => {
                is_built_in |= TypeId::of::<B>() == TypeId::of::<behaviors::$behavior>()
            };
        }
        crate::__built_in_behaviors!(compare);
        let add = |kinds: &mut Arc<KindsByName>, kind| {
            let mut name = format!("{}{}", if is_built_in { BUILT_IN } else { "" }, B::NAME);
            // Two of the user's own with one name have been warned about.
            while kinds.contains_key(&name) {
                name.push('+');
            }
            Arc::make_mut(kinds).insert(name, kind);
        };
        if size_of::<B::State>() > 0 {
            add(&mut self.states, state_codec::<B>());
        }
        if !is_built_in {
            add(&mut self.own, codec::<Rule<B>, NoForm>(Rule::visit_entities));
        }
    }

    pub(super) fn of(world: &World) -> Self {
        world.get_resource::<Self>().cloned().unwrap_or_default()
    }
}

fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).map_err(|error| error.to_string())?;
    Ok(bytes)
}

fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    ciborium::from_reader(bytes).map_err(|error| error.to_string())
}

fn state_codec<B: Behavior>() -> Arc<dyn Kind> {
    Arc::new(Codec::<RuleState<B>> {
        copy: RuleState::copy,
        visit: |_, _| {},
        encode: |rows| {
            let states = rows.iter().filter_map(|((id, _), state)| Some((id, state.as_ref()?)));
            let states = Vec::from_iter(states.filter(|(_, state)| state.iter().next().is_some()));
            to_bytes(&states).map_err(|problem| format!("{}\n{problem}", B::NAME))
        },
        decode: |bytes| {
            let states: Vec<(u64, RuleState<B>)> = from_bytes(bytes)?;
            Ok(states.into_iter().map(|(id, state)| ((id, 0), Some(state))).collect())
        },
    })
}

fn codec<C: Component<Mutability = Mutable> + Clone, F: Form<C>>(
    visit: fn(&mut C, Visit),
) -> Arc<dyn Kind> {
    let encode = |rows: &Rows<C>| {
        to_bytes(&Vec::from_iter(
            rows.iter().map(|(holder, it)| (*holder, it.as_ref().and_then(F::of))),
        ))
    };
    let decode = |bytes: &[u8]| {
        let rows: Vec<(Holder, Option<F>)> = from_bytes(bytes)?;
        Ok(rows.into_iter().map(|(holder, form)| (holder, form.map(F::restored))).collect())
    };
    Arc::new(Codec { copy: C::clone, visit, encode, decode })
}

/// How a `C` stands in a file. The names of its fields are part of the format.
trait Form<C>: Serialize + DeserializeOwned {
    /// There is none for a value that only code can make.
    fn of(value: &C) -> Option<Self>;

    fn restored(self) -> C;
}

impl<C: Clone + Serialize + DeserializeOwned> Form<C> for C {
    fn of(value: &C) -> Option<C> {
        Some(value.clone())
    }

    fn restored(self) -> C {
        self
    }
}

impl Form<Walk> for (Walk, bool) {
    fn of(walk: &Walk) -> Option<Self> {
        Some((*walk, walk.ground_rays))
    }

    fn restored(self) -> Walk {
        self.0.with_ground_rays(self.1)
    }
}

#[derive(Serialize, Deserialize)]
struct BlendForm(Blend);

impl Form<Blend> for BlendForm {
    fn of(blend: &Blend) -> Option<Self> {
        (!matches!(blend, Blend::Custom(_))).then(|| Self(blend.clone()))
    }

    fn restored(self) -> Blend {
        self.0
    }
}

/// A unit would read back as no form at all.
#[derive(Serialize, Deserialize)]
struct Marker(bool);

macro_rules! markers {
    ($($type:ident),*) => {$(
        impl Form<$type> for Marker {
            fn of(_: &$type) -> Option<Self> {
                Some(Self(true))
            }

            fn restored(self) -> $type {
                $type
            }
        }
    )*};
}

markers!(ReportContacts, Disabled);

/// A user's behavior need not serialize.
#[derive(Serialize, Deserialize)]
enum NoForm {}

impl<B: Behavior> Form<Rule<B>> for NoForm {
    fn of(_: &Rule<B>) -> Option<Self> {
        None
    }

    fn restored(self) -> Rule<B> {
        match self {}
    }
}

#[derive(Serialize, Deserialize)]
struct BuiltIn<B>(B);

impl<B: Behavior + Serialize + DeserializeOwned> Form<B> for BuiltIn<B> {
    fn of(behavior: &B) -> Option<Self> {
        let has_surface = (behavior as &dyn Any)
            .downcast_ref::<Formation>()
            .is_some_and(|it| it.surface.is_some());
        (!has_surface).then(|| Self(behavior.clone()))
    }

    fn restored(self) -> B {
        self.0
    }
}

#[derive(Serialize, Deserialize)]
struct ManualForm(glam::Vec3, [f32; 3], u8);

impl Form<Manual> for ManualForm {
    fn of(&Manual { result }: &Manual) -> Option<Self> {
        Some(Self(
            result.direction,
            [result.direction_desire, result.speed, result.speed_desire],
            result.priority,
        ))
    }

    fn restored(self) -> Manual {
        let Self(direction, [direction_desire, speed, speed_desire], priority) = self;
        Manual::new(VelocityResult { direction, direction_desire, speed, speed_desire, priority })
    }
}

#[derive(Serialize, Deserialize)]
struct RuleForm<F> {
    behavior: F,
    weight: f32,
    priority: Option<u8>,
    enabled: bool,
    range: Option<f32>,
    fov: Option<f32>,
    nearest: Option<u32>,
    sees: Option<Sees>,
}

impl<B: Behavior, F: Form<B>> Form<Rule<B>> for RuleForm<F> {
    fn of(rule: &Rule<B>) -> Option<Self> {
        let Rule { behavior, weight, priority, enabled, range, fov, nearest, sees } = rule.clone();
        Some(Self {
            behavior: F::of(&behavior)?,
            weight,
            priority,
            enabled,
            range,
            fov,
            nearest,
            sees,
        })
    }

    fn restored(self) -> Rule<B> {
        let Self { behavior, weight, priority, enabled, range, fov, nearest, sees } = self;
        Rule { behavior: behavior.restored(), weight, priority, enabled, range, fov, nearest, sees }
    }
}
