//! What `slangc` made is kept between runs, and is never stale.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use crate::support::{Folder, finish};

const KERNEL: &str = "RWStructuredBuffer<uint> result;\n[numthreads(1, 1, 1)] void main() { result[0] = VALUE; }\n";

/// The compiler that the other tests use.
fn installed_slangc() -> PathBuf {
    let doctor = Folder::with(&[]).run("doctor --json").json();
    Path::new(doctor["compilers"]["slangc"].as_str().unwrap()).canonicalize().unwrap()
}

/// The files in a folder. A folder that does not exist has none.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// The file names of Slang's libraries in a folder.
fn libraries_in(folder: &Path) -> Vec<String> {
    let names = files_in(folder).into_iter().map(|path| path.file_name().unwrap().to_string_lossy().into_owned());
    names.filter(|name| name.starts_with("libslang")).collect()
}

/// A folder with the kernel, a copy of the compiler in `bin`, and links to its libraries in `lib`.
fn folder_with_own_compiler() -> Folder {
    let folder = Folder::with(&[("k.slang", KERNEL), ("lib/other", "")]);
    let slangc = installed_slangc();
    fs::create_dir(folder.path("bin")).unwrap();
    // Another process makes the copy, since a file that this one had open for writing might be busy when it is run.
    assert_eq!(finish(Command::new("cp").arg(&slangc).arg(folder.path("bin/slangc"))).status, 0);

    for place in [slangc.with_file_name(""), slangc.with_file_name("../lib")] {
        for name in libraries_in(&place) {
            symlink(place.join(&name), folder.path("lib").join(name)).unwrap();
        }
    }
    folder
}

/// The command that runs the kernel with `bin/slangc`, and with a cache inside the folder.
fn command(folder: &Folder, options: &str) -> Command {
    let mut command = folder.command(&format!("run k.slang --engine sim --json {options}"));
    command.env("LANESCOPE_SLANGC", folder.path("bin/slangc"));
    command.env("XDG_CACHE_HOME", folder.path("cache")).env("HOME", folder.path(""));
    command
}

/// Runs a command, and returns the value that the kernel stored.
fn stored_value(command: &mut Command) -> u64 {
    finish(command).json()["buffers"]["result"][0].as_u64().unwrap()
}

/// What tells a file from one that replaces it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FileIdentity {
    inode: u64,
    modified: SystemTime,
}

fn cache_state(folder: &Folder) -> Vec<FileIdentity> {
    let mut identities = Vec::new();
    for file in files_in(&folder.path("cache/lanescope")) {
        let metadata = file.metadata().unwrap();
        identities.push(FileIdentity { inode: metadata.ino(), modified: metadata.modified().unwrap() });
    }
    identities.sort();
    identities
}

/// The value that the kernel stored, and where its module came from.
#[derive(Debug, PartialEq)]
enum Run {
    Compiled(u64),
    Cached(u64),
}

/// Runs the kernel. It counts as compiled if the run wrote to the cache.
fn run(folder: &Folder, options: &str) -> Run {
    let before = cache_state(folder);
    let value = stored_value(&mut command(folder, options));
    if cache_state(folder) == before { Run::Cached(value) } else { Run::Compiled(value) }
}

#[test]
fn only_what_changed_is_compiled_again() {
    let folder = folder_with_own_compiler();
    assert_eq!(run(&folder, "-D VALUE=1"), Run::Compiled(1));
    assert_eq!(run(&folder, "-D VALUE=1 --wave-size 8"), Run::Cached(1));
    assert_eq!(run(&folder, "-D VALUE=2"), Run::Compiled(2));

    folder.write("k.slang", KERNEL.replace("VALUE", "VALUE + 10"));
    assert_eq!(run(&folder, "-D VALUE=2"), Run::Compiled(12));

    assert_eq!(finish(Command::new("touch").arg(folder.path("bin/slangc"))).status, 0);
    assert_eq!(run(&folder, "-D VALUE=2"), Run::Compiled(12));

    for file in files_in(&folder.path("cache/lanescope")) {
        fs::write(file, "damaged").unwrap();
    }
    assert_eq!(run(&folder, "-D VALUE=2"), Run::Compiled(12));
    assert_eq!(run(&folder, "-D VALUE=2"), Run::Cached(12));

    folder.write("k.slang", format!("#include \"value.h\"\n{KERNEL}"));
    for value in [3, 4] {
        folder.write("value.h", format!("#define VALUE {value}\n"));
        assert_eq!(stored_value(&mut command(&folder, "")), value);
    }
}

/// The script lies beside the libraries, as one that stands in for a renamed compiler does.
#[test]
fn a_wrapper_script_may_do_something_else_each_time() {
    let folder = folder_with_own_compiler();
    fs::rename(folder.path("bin/slangc"), folder.path("bin/real")).unwrap();
    folder.write("bin/slangc", "#!/bin/sh\nexec bin/real -DVALUE=$CHOICE \"$@\"\n");
    fs::set_permissions(folder.path("bin/slangc"), PermissionsExt::from_mode(0o755)).unwrap();
    for value in [1, 2] {
        assert_eq!(stored_value(command(&folder, "").env("CHOICE", value.to_string())), value);
    }

    let path = format!("{}:/usr/bin:/bin", folder.path("bin").display());
    for value in [3, 4] {
        let mut found_on_path = command(&folder, "");
        found_on_path.env_remove("LANESCOPE_SLANGC").env("PATH", &path).env("CHOICE", value.to_string());
        assert_eq!(stored_value(&mut found_on_path), value);
    }
}

/// Version managers put a small compiled program on the path, which picks the compiler.
#[test]
fn a_compiled_shim_may_do_something_else_each_time() {
    let shim = r#"fn main() {
        let define = format!("-DVALUE={}", std::env::var("CHOICE").unwrap());
        let status = std::process::Command::new("bin/real").arg(define).args(std::env::args().skip(1)).status();
        std::process::exit(status.unwrap().code().unwrap());
    }"#;
    let folder = folder_with_own_compiler();
    fs::rename(folder.path("bin/slangc"), folder.path("bin/real")).unwrap();
    folder.write("shim.rs", shim);
    let built = finish(Command::new("rustc").arg(folder.path("shim.rs")).arg("-o").arg(folder.path("bin/slangc")));
    assert_eq!(built.status, 0, "{}", built.stderr);

    for value in [1, 2] {
        assert_eq!(stored_value(command(&folder, "").env("CHOICE", value.to_string())), value);
    }
}

/// The other libraries cannot be loaded, so a failure shows that the compiler was started again.
#[cfg(target_os = "linux")]
#[test]
fn the_shader_is_compiled_again_when_the_compilers_libraries_change() {
    let folder = folder_with_own_compiler();
    let libraries = libraries_in(&folder.path("lib"));
    assert_eq!(stored_value(&mut command(&folder, "-D VALUE=1")), 1);

    for name in &libraries {
        folder.write(&format!("elsewhere/{name}"), "another version");
    }
    let redirected = finish(command(&folder, "-D VALUE=1").env("LD_LIBRARY_PATH", folder.path("elsewhere")));
    assert!(redirected.refusal().contains("slangc failed"), "{}", redirected.stderr);
    assert_eq!(stored_value(&mut command(&folder, "-D VALUE=1")), 1);

    for name in &libraries {
        fs::rename(folder.path("elsewhere").join(name), folder.path("lib").join(name)).unwrap();
    }
    let replaced = finish(&mut command(&folder, "-D VALUE=1"));
    assert!(replaced.refusal().contains("slangc failed"), "{}", replaced.stderr);
}
