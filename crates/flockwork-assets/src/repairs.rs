//! Loading a scenario again when a file that made it fail has been repaired.
//!
//! Bevy watches the files of an asset only once that has loaded. So each file of a scenario that has failed is
//! loaded as an empty asset of its own, for the sake of its events.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::mpsc::{Receiver, Sender, channel};

use bevy_app::{App, PreUpdate};
use bevy_asset::io::Reader;
use bevy_asset::{
    Asset, AssetApp, AssetEvent, AssetLoadFailedEvent, AssetLoader, AssetPath, AssetServer, Handle,
    LoadContext,
};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;

/// A scenario that has not loaded, and the files that it had asked for until then.
pub(crate) struct Failure {
    pub scenario: AssetPath<'static>,
    pub named: Vec<AssetPath<'static>>,
}

#[derive(Asset, TypePath)]
struct Suspect;

#[derive(TypePath)]
struct SuspectLoader;

impl AssetLoader for SuspectLoader {
    type Asset = Suspect;
    type Settings = ();
    type Error = Infallible;

    async fn load(
        &self,
        _: &mut dyn Reader,
        (): &(),
        _: &mut LoadContext<'_>,
    ) -> Result<Suspect, Infallible> {
        Ok(Suspect)
    }
}

struct Watch {
    handle: Handle<Suspect>,
    /// The scenarios that have failed since the file last changed.
    waiting: HashSet<AssetPath<'static>>,
}

/// Returns where to send the failures.
pub(crate) fn register(app: &mut App) -> Sender<Failure> {
    let (sender, failures) = channel();
    let failures = std::sync::Mutex::new(failures);
    let mut watches = HashMap::new();
    let system = move |server: Res<AssetServer>,
                       mut loads: MessageReader<AssetEvent<Suspect>>,
                       mut misses: MessageReader<AssetLoadFailedEvent<Suspect>>| {
        if let Ok(failures) = failures.lock() {
            watch(&failures, &mut watches, &server);
        }
        let loaded = loads.read().filter_map(|event| match *event {
            AssetEvent::LoadedWithDependencies { id } => Some(id),
            _ => None,
        });
        // A processed file does not load as a suspect, but the attempt still tells that it has changed.
        for id in loaded.chain(misses.read().map(|event| event.id)) {
            let changed = watches.values_mut().filter(|watch| watch.handle.id() == id);
            changed.flat_map(|watch| watch.waiting.drain()).for_each(|path| server.reload(path));
        }
    };
    app.init_asset::<Suspect>().register_asset_loader(SuspectLoader).add_systems(PreUpdate, system);
    sender
}

fn watch(
    failures: &Receiver<Failure>,
    watches: &mut HashMap<AssetPath<'static>, Watch>,
    server: &AssetServer,
) {
    for Failure { scenario, named } in failures.try_iter().filter(|_| server.watching_for_changes())
    {
        for file in named {
            let watch = watches.entry(file).or_insert_with_key(|file| Watch {
                handle: server.load(file.clone()),
                waiting: HashSet::new(),
            });
            watch.waiting.insert(scenario.clone());
        }
    }
}
