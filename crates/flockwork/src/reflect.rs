//! Makes the settings and components known to inspectors.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_reflect::std_traits::ReflectDefault;

use crate::prelude::*;
use crate::{Clock, Goal, Individual, ReportContacts, Vary, Walk, behaviors};

pub(crate) fn register(app: &mut App) {
    macro_rules! add {
        ($data:ty: $($type:ty),*) => {$(
            app.register_type::<$type>().register_type_data::<$type, $data>();
        )*};
    }
    macro_rules! add_rule {
        ($kind:ident $behavior:ident) => {
            add!(ReflectComponent: Rule<behaviors::$behavior>)
        };
    }
    crate::__built_in_behaviors!(add_rule);
    add!(ReflectComponent: Rule<Manual>, Boid, BoidId, Flock, InFlock, RuleOf);
    add!(ReflectComponent: Position, Velocity, Heading, DesiredVelocity, Orientation);
    add!(ReflectComponent: Perception, Motion, Body, Blend, Facing, Unsteered, SteerOnly, Stunned);
    add!(ReflectComponent: Goal, Individual, Vary, Walk, ReportContacts);
    add!(ReflectComponent: Path, Keyframes, Patrol, WorldSettings, Clock);
    #[cfg(feature = "obstacles")]
    add!(ReflectComponent: Obstacle);
    add!(ReflectResource: WorldSettings, Clock);
    add!(ReflectDefault: Perception, Motion, Body, Blend, Walk, WorldSettings);
}
