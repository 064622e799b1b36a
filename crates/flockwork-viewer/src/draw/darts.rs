//! Any number of darts in one instanced draw.
//!
//! The mesh holds a thousand darts at the origin, and the vertex shader takes each one's place from
//! a buffer. There is an entity for each thousand, and Bevy draws those as instances.

use bevy::asset::{RenderAssetUsages, embedded_asset};
use bevy::camera::visibility::NoFrustumCulling;
use bevy::ecs::system::SystemParam;
use bevy::mesh::{Indices, MeshTag, PrimitiveTopology};
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy::render::storage::ShaderBuffer;
use bevy::shader::ShaderRef;
use bytemuck::{Pod, Zeroable};

const PER_MESH: usize = 1024;
const SHADER: &str = "embedded://flockwork_viewer/draw/darts.wgsl";

/// The corners of a dart: the nose, the wing tips, and the top and bottom of the tail. The axes
/// point right, up and ahead.
const CORNERS: [[f32; 3]; 5] =
    [[0.0, 0.0, 1.0], [-0.6, 0.0, -0.8], [0.6, 0.0, -0.8], [0.0, 0.4, -0.4], [0.0, -0.3, -0.4]];
const FACES: [[u32; 3]; 6] = [[0, 1, 3], [0, 3, 2], [0, 4, 1], [0, 2, 4], [1, 4, 3], [2, 3, 4]];

pub fn plugin(app: &mut App) {
    embedded_asset!(app, "darts.wgsl");
    app.add_plugins(MaterialPlugin::<DartMaterial>::default()).init_resource::<Batches>();
}

/// One dart, laid out as the shader reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Dart {
    pub position: Vec3,
    pub size: f32,
    pub heading: Vec3,
    /// The color, in sRGB.
    pub color: [u8; 4],
}

#[derive(Asset, TypePath, AsBindGroup, Clone, Default)]
struct DartMaterial {
    #[storage(0, read_only)]
    darts: Handle<ShaderBuffer>,
    #[uniform(1)]
    up: Vec3,
}

impl Material for DartMaterial {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }
}

#[derive(Resource)]
struct Batches {
    mesh: Handle<Mesh>,
    material: Handle<DartMaterial>,
    entities: Vec<Entity>,
}

impl FromWorld for Batches {
    fn from_world(world: &mut World) -> Self {
        let darts = 0..PER_MESH as u32;
        let numbers =
            darts.clone().flat_map(|dart| CORNERS.map(|_| [dart as f32, PER_MESH as f32]));
        let faces = darts.flat_map(|dart| {
            FACES.into_iter().flatten().map(move |at| dart * CORNERS.len() as u32 + at)
        });
        let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, CORNERS.repeat(PER_MESH))
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, numbers.collect::<Vec<_>>())
            .with_inserted_indices(Indices::U32(faces.collect()));
        Self {
            mesh: world.add_asset(mesh),
            material: world.add_asset(DartMaterial::default()),
            entities: Vec::new(),
        }
    }
}

#[derive(SystemParam)]
pub struct Darts<'w, 's> {
    batches: ResMut<'w, Batches>,
    buffers: ResMut<'w, Assets<ShaderBuffer>>,
    materials: ResMut<'w, Assets<DartMaterial>>,
    commands: Commands<'w, 's>,
}

impl Darts<'_, '_> {
    /// Replaces the darts that are drawn. Their wings are level with respect to `up`.
    pub fn show(&mut self, up: Vec3, darts: impl Iterator<Item = Dart>) {
        let mut darts: Vec<Dart> = darts.collect();
        let count = darts.len().div_ceil(PER_MESH).max(1);
        darts.resize(count * PER_MESH, Dart::zeroed());
        let buffer = ShaderBuffer::new(bytemuck::cast_slice(&darts), RenderAssetUsages::default());

        let Batches { mesh, material, entities } = &mut *self.batches;
        let unchanged =
            self.materials.get(material.id()).filter(|old| old.up == up && entities.len() == count);
        if let Some(mut old) = unchanged.and_then(|old| self.buffers.get_mut(&old.darts)) {
            *old = buffer;
            return;
        }
        if let Some(mut material) = self.materials.get_mut(material.id()) {
            *material = DartMaterial { darts: self.buffers.add(buffer), up };
        }
        entities
            .drain(count.min(entities.len())..)
            .for_each(|spare| self.commands.entity(spare).despawn());
        for number in entities.len()..count {
            let look = (Mesh3d(mesh.clone()), MeshMaterial3d(material.clone()));
            entities
                .push(self.commands.spawn((look, MeshTag(number as u32), NoFrustumCulling)).id());
        }
    }
}
