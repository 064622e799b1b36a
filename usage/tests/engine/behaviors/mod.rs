//! What each built-in behavior wishes for, and what comes of that.

mod alignment;
mod arrive;
mod avoid_collisions;
mod avoid_geometry;
mod avoid_ground;
mod avoid_walls;
mod chase;
mod cohesion;
mod couzin;
mod evade;
mod flee;
mod follow_leader;
mod follow_path;
mod keep_height;
mod level_flight;
mod manual;
mod patrol;
mod repel;
mod seek;
mod separation;
mod stay_within;
mod surround;
mod travel;
mod turbulence;
mod vicsek;
mod wander;
