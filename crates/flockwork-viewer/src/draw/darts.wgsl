#import bevy_pbr::{mesh_functions::get_tag, view_transformations::position_world_to_clip}

struct Dart {
    position: vec3<f32>,
    size: f32,
    heading: vec3<f32>,
    color: u32,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<storage, read> darts: array<Dart>;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var<uniform> up: vec3<f32>;

struct Corner {
    @builtin(instance_index) instance: u32,
    // To the right, up and ahead.
    @location(0) offset: vec3<f32>,
    // The dart's number in the mesh, and how many the mesh has.
    @location(2) number: vec2<f32>,
}

struct Shaded {
    @builtin(position) clip: vec4<f32>,
    @location(0) color: vec3<f32>,
}

@vertex
fn vertex(corner: Corner) -> Shaded {
    let dart = darts[get_tag(corner.instance) * u32(corner.number.y) + u32(corner.number.x)];
    // The nudge gives a dart that points straight up a side too.
    let right = normalize(cross(dart.heading, up) + vec3(1e-6, 0.0, 0.0));
    let offset = mat3x3(right, cross(right, dart.heading), dart.heading) * corner.offset;
    // Bright at the nose and on top, which shows its way even at a few pixels.
    let light = 0.8 + 0.2 * corner.offset.z + 0.5 * corner.offset.y;
    let color = pow(unpack4x8unorm(dart.color).rgb, vec3(2.2)) * light;
    return Shaded(position_world_to_clip(dart.position + offset * dart.size), color);
}

@fragment
fn fragment(shaded: Shaded) -> @location(0) vec4<f32> {
    return vec4(shaded.color, 1.0);
}
