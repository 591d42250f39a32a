//! Builds this crate a second time, as the shared library that the Vulkan loader opens.
//!
//! Stable Cargo cannot make one crate depend on another's shared library, so this script runs Cargo itself.

use std::env;
use std::path::PathBuf;
use std::process::Command;

/// The library is loaded into other people's programs, so it is optimized in every build of Lanescope.
const PROFILE: [&str; 3] =
    ["profile.layer.inherits='release'", "profile.layer.strip=true", "profile.layer.package.ash.opt-level=0"];

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|cause| panic!("Cargo did not set {name}: {cause}"))
}

fn main() {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-changed=Cargo.toml");
    if env::var_os("CARGO_FEATURE_EMBEDDED").is_none() {
        return;
    }

    let target = variable("TARGET");
    let build_folder = PathBuf::from(variable("OUT_DIR")).join("build");
    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["rustc", "--locked", "--lib", "--crate-type", "cdylib", "--profile", "layer", "--target", &target]);
    cargo.arg("--manifest-path").arg(variable("CARGO_MANIFEST_PATH"));
    for setting in PROFILE {
        cargo.args(["--config", setting]);
    }
    // The outer Cargo holds the lock on its own folders.
    cargo.env("CARGO_TARGET_DIR", &build_folder).env("CARGO_BUILD_BUILD_DIR", &build_folder);
    // These would make the inner build embed the library again, or run Clippy in place of the compiler.
    cargo.env_remove("CARGO_FEATURE_EMBEDDED").env_remove("RUSTC_WORKSPACE_WRAPPER");
    let status = cargo.status().expect("cannot run Cargo to build the Vulkan layer");
    assert!(status.success(), "cannot build the Vulkan layer");

    let file = match variable("CARGO_CFG_TARGET_OS").as_str() {
        "windows" => "lanescope_layer.dll",
        "macos" => "liblanescope_layer.dylib",
        _ => "liblanescope_layer.so",
    };
    println!("cargo::rustc-env=LAYER_LIBRARY={}", build_folder.join(target).join("layer").join(file).display());
}
