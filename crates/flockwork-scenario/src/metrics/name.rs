//! What metrics are called in files and on the command line.

use std::fmt::{self, Display};

use super::Metric;
use crate::Error;
use crate::document::{Names, find};
use crate::error::excerpt;
use crate::team::not_across_ranks;

impl Metric {
    /// One of each kind, with `subject` for those that are about a target or a path.
    fn kinds(subject: &str) -> Vec<Self> {
        let plain = [
            Self::MeanNeighbors,
            Self::Spread,
            Self::NeighborAlignment,
            Self::Segregation,
            Self::Overlap,
            Self::Touching,
        ];
        let about =
            [Self::TargetDistance, Self::NearestToTarget, Self::Enclosure, Self::PathDistance];
        let about = about.map(|metric| metric(subject.to_owned()));
        [Self::STANDARD, &plain, &about].concat()
    }

    fn parts(&self) -> (&'static str, Option<&String>) {
        match self {
            Self::Count => ("count", None),
            Self::MeanSpeed => ("mean_speed", None),
            Self::Polarization => ("polarization", None),
            Self::AngularMomentum => ("angular_momentum", None),
            Self::NearestNeighborDistance => ("nearest_neighbor_distance", None),
            Self::Clusters => ("clusters", None),
            Self::MeanNeighbors => ("mean_neighbors", None),
            Self::Spread => ("spread", None),
            Self::NeighborAlignment => ("neighbor_alignment", None),
            Self::Segregation => ("segregation", None),
            Self::Overlap => ("overlap", None),
            Self::Touching => ("touching", None),
            Self::TargetDistance(target) => ("target_distance", Some(target)),
            Self::NearestToTarget(target) => ("nearest_to_target", Some(target)),
            Self::Enclosure(target) => ("enclosure", Some(target)),
            Self::PathDistance(path) => ("path_distance", Some(path)),
        }
    }

    /// Reads `name` or `name:subject`, for a scenario with these `names`.
    pub(crate) fn named(text: &str, names: &Names) -> Result<Self, Error> {
        let (name, subject) = text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b)));
        let kinds = Self::kinds(subject.unwrap_or_default());
        let Some(metric) = kinds.iter().find(|kind| kind.parts().0 == name) else {
            return Err(Error::input(format_args!("there is no metric `{}`", excerpt(name)))
                .with_choices(name, kinds.iter().map(|kind| kind.parts().0)));
        };
        let kind = if matches!(metric, Self::PathDistance(_)) { "path" } else { "target" };
        match (metric.parts().1, subject) {
            (None, Some(_)) => {
                Err(Error::input(format_args!("`{name}` takes nothing after a colon")))
            }
            (Some(_), None) => Err(Error::input(format_args!("`{name}` needs a {kind}"))
                .with_help(format_args!("write `{name}:NAME`"))),
            (Some(_), Some(path)) if kind == "path" => {
                find(&names.paths, kind, path).map(|_| metric.clone())
            }
            (Some(_), Some(target)) => names.target(target).map(|_| metric.clone()),
            (None, None) if *metric == Self::Clusters && names.team.is_split() => {
                Err(not_across_ranks("the metric `clusters`"))
            }
            (None, None) => Ok(metric.clone()),
        }
    }

    pub(crate) fn check_per_flock(&self, flocks: usize) -> Result<(), Error> {
        if *self == Self::MeanNeighbors && flocks > 1 {
            return Err(Error::input("`mean_neighbors` is known for all flocks together only"));
        }
        Ok(())
    }
}

/// Its name in files and in JSON, such as `polarization` or `target_distance:roost`.
impl Display for Metric {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.parts() {
            (name, Some(subject)) => write!(formatter, "{name}:{subject}"),
            (name, None) => formatter.write_str(name),
        }
    }
}
