//! Turns the layer on for one program, through its environment.

use std::env::{self, consts};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_layer::settings::{FOLDER_VARIABLE, JournalFolder};
use serde_json::json;
use tempfile::TempDir;

/// A loader warns of a layer that is older than the program's Vulkan. This one passes on whatever it does not know.
const VULKAN_VERSION: &str = "1.4.0";

/// The layer's library and manifest, in a folder that lasts as long as this does.
pub struct UnpackedLayer {
    folder: TempDir,
}

impl UnpackedLayer {
    pub fn new() -> Result<Self> {
        Self::unpack().map_err(|cause| {
            let message = format!("cannot unpack the Vulkan layer in {}: {cause}", env::temp_dir().display());
            Error::of_kind(ErrorKind::Io, message)
        })
    }

    fn unpack() -> std::io::Result<Self> {
        let layer = Self { folder: tempfile::Builder::new().prefix("lanescope-layer-").tempdir()? };
        fs::write(layer.library(), lanescope_layer::LIBRARY)?;
        let manifest = json!({
            "file_format_version": "1.1.2",
            "layer": {
                "name": lanescope_layer::NAME,
                "type": "GLOBAL",
                "library_path": layer.library().to_string_lossy(),
                "api_version": VULKAN_VERSION,
                "implementation_version": "1",
                "description": "Records compute dispatches for Lanescope",
            },
        });
        fs::write(layer.folder.path().join("layer.json"), manifest.to_string())?;
        Ok(layer)
    }

    pub fn library(&self) -> PathBuf {
        self.folder.path().join(format!("{}lanescope_layer{}", consts::DLL_PREFIX, consts::DLL_SUFFIX))
    }

    pub fn turn_on(&self, command: &mut Command, journal: &JournalFolder) -> Result<()> {
        // The loader ignores the second of these variables if the first is set.
        let search_path = if env::var_os("VK_LAYER_PATH").is_some() { "VK_LAYER_PATH" } else { "VK_ADD_LAYER_PATH" };
        // Coming first puts the layer next to the program. A validation layer then checks its calls too.
        command.env(search_path, prepended(search_path, self.folder.path())?);
        command.env("VK_INSTANCE_LAYERS", prepended("VK_INSTANCE_LAYERS", lanescope_layer::NAME.as_ref())?);
        command.env(FOLDER_VARIABLE, &journal.0);

        // wgpu puts names, lines and source into its modules for any value but 0. For 1, wgpu-py would look for a debug
        // build of its library, and fail.
        if env::var_os("WGPU_DEBUG").is_none() {
            command.env("WGPU_DEBUG", "true");
        }
        Ok(())
    }
}

/// The list in an environment variable, with one more item at its start.
fn prepended(variable: &str, item: &Path) -> Result<OsString> {
    let old = env::var_os(variable).unwrap_or_default();
    let items = env::split_paths(&old).filter(|item| !item.as_os_str().is_empty());
    env::join_paths([item.to_owned()].into_iter().chain(items))
        .map_err(|cause| Error::new(format!("{} cannot go into {variable}: {cause}", item.display())))
}
