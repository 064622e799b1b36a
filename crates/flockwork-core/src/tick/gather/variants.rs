//! Which profiles the boids of varied flocks have.

use bevy_ecs::entity::EntityHashMap;

use super::tables::Table;
use crate::{BoidId, Vary};

const WORDS: usize = Vary::VARIANTS / 64;

/// The variants that the boids of each flock have drawn, by group. It is empty if no flock varies.
#[derive(Default)]
pub(super) struct Variants(Vec<Option<Box<Drawn>>>);

/// The variants of one flock. Their profiles follow each other in the order of their numbers.
pub(super) struct Drawn {
    seed: u64,
    bits: [u64; WORDS],
    /// For each word of `bits`, the profile of its first variant.
    firsts: [u32; WORDS],
}

impl Variants {
    /// Finds the variants of the flocks that `are_varied`, and numbers their profiles from `first` on.
    pub fn find(
        are_varied: impl Iterator<Item = bool> + Clone,
        (tables, groups): (&[Table], &EntityHashMap<u32>),
        seed: u64,
        mut first: usize,
    ) -> Self {
        if !are_varied.clone().any(|is_varied| is_varied) {
            return Self::default();
        }
        let none = || Box::new(Drawn { seed, bits: [0; WORDS], firsts: [0; WORDS] });
        let mut all = Vec::from_iter(are_varied.map(|is_varied| is_varied.then(none)));
        for table in tables.iter().filter(|table| table.first_individual.is_none()) {
            for (run, group) in table.runs(0..table.numbers.len(), groups) {
                let Some(drawn) = &mut all[group as usize] else { continue };
                for ids in table.ids[run].chunks(1024) {
                    if drawn.bits == [u64::MAX; WORDS] {
                        break;
                    }
                    let variants = ids.iter().map(|id| Vary::variant(seed, id.0));
                    variants.for_each(|variant| drawn.bits[variant / 64] |= 1 << (variant % 64));
                }
            }
        }
        for drawn in all.iter_mut().flatten() {
            for (word, bits) in drawn.firsts.iter_mut().zip(drawn.bits) {
                *word = first as u32;
                first += bits.count_ones() as usize;
            }
        }
        Self(all)
    }

    /// How many have been drawn.
    pub fn count(&self) -> usize {
        self.0
            .iter()
            .flatten()
            .flat_map(|drawn| drawn.bits)
            .map(|bits| bits.count_ones() as usize)
            .sum()
    }

    /// The group and the variant of each profile, in order.
    pub fn all(&self) -> impl Iterator<Item = (usize, usize)> {
        let flocks =
            self.0.iter().enumerate().filter_map(|(group, it)| Some((group, it.as_ref()?)));
        flocks.flat_map(|(group, drawn)| {
            let is_drawn = |variant: &usize| drawn.bits[variant / 64] >> (variant % 64) & 1 != 0;
            (0..Vary::VARIANTS).filter(is_drawn).map(move |variant| (group, variant))
        })
    }

    #[inline(always)]
    pub fn of_group(&self, group: u32) -> Option<&Drawn> {
        self.0.get(group as usize)?.as_deref()
    }
}

impl Drawn {
    #[inline(always)]
    pub fn profile_of(&self, id: BoidId) -> usize {
        let variant = Vary::variant(self.seed, id.0);
        let below = self.bits[variant / 64] & ((1 << (variant % 64)) - 1);
        (self.firsts[variant / 64] + below.count_ones()) as usize
    }
}
