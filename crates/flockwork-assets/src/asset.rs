//! Reading a scenario and the files that it names through the asset server.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, AssetPath, LoadContext};
use bevy_reflect::TypePath;
use flockwork_loader::internal::Plan;
use flockwork_loader::{Behaviors, Error, FileSource, MemoryFiles, Scenario};

/// A scenario file without a mistake, and the files that it names.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct ScenarioAsset(pub(crate) Arc<Scenario>);

#[derive(TypePath)]
pub(crate) struct ScenarioLoader(pub Behaviors);

impl AssetLoader for ScenarioLoader {
    type Asset = ScenarioAsset;
    type Settings = ();
    type Error = io::Error;

    /// Only the check knows which files a scenario names, and it cannot wait for one. So it is repeated with one
    /// more file each time.
    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> io::Result<ScenarioAsset> {
        let (path, mut bytes) = (context.path().clone(), Vec::new());
        reader.read_to_end(&mut bytes).await?;
        let mut files = MemoryFiles::default().with_file(path.path(), bytes);
        loop {
            let source = Arc::new(Fetched { files: files.clone(), missing: OnceLock::new() });
            let checked = Scenario::read(path.path(), source.clone())
                .and_then(|scenario| Plan::checked(&scenario, &self.0).map(|_| scenario));
            let error = match checked {
                Ok(scenario) => return Ok(ScenarioAsset(scenario.into())),
                Err(error) => io::Error::other(message(&error)),
            };
            let Some(missing) = source.missing.get() else { return Err(error) };
            let named = AssetPath::from(missing.clone()).with_source(path.source().clone_owned());
            if named.is_unapproved() {
                return Err(io::Error::other(format!(
                    "{error}\nhelp: keep it inside the folder of assets"
                )));
            }
            files =
                files.with_file(missing, context.read_asset_bytes(named).await.map_err(|_| error)?);
        }
    }

    /// A typed handle takes this loader for any name, so it need not claim every TOML file.
    fn extensions(&self) -> &[&str] {
        &["flockwork.toml"]
    }
}

/// What the command line says about `error`.
pub(crate) fn message(error: &Error) -> String {
    error.help().map_or_else(|| error.to_string(), |help| format!("{error}\nhelp: {help}"))
}

/// The files that have been fetched so far, and the first other that was asked for.
struct Fetched {
    files: MemoryFiles,
    missing: OnceLock<PathBuf>,
}

impl FileSource for Fetched {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        self.files.open(path).inspect_err(|_| _ = self.missing.set(self.canonical_path(path)))
    }

    fn size(&self, path: &Path) -> Option<u64> {
        self.files.size(path)
    }
}
