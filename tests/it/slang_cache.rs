//! What `slangc` made is kept between runs, and is never stale.

use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use crate::support::{Folder, Output, finish};

const KERNEL: &str = "RWStructuredBuffer<uint> result;\n[numthreads(1, 1, 1)] void main() { result[0] = VALUE; }\n";

/// The compiler that the other tests use.
fn installed_slangc() -> PathBuf {
    let doctor = Folder::with(&[]).run("doctor --json").json();
    Path::new(doctor["compilers"]["slangc"].as_str().unwrap()).canonicalize().unwrap()
}

/// A folder with the kernel, a copy of the compiler in `bin`, and links to its libraries in `lib`. Returns the file
/// names of the libraries too.
fn with_own_compiler() -> (Folder, Vec<String>) {
    let folder = Folder::with(&[("k.slang", KERNEL), ("lib/other", "")]);
    let slangc = installed_slangc();
    std::fs::create_dir(folder.path("bin")).unwrap();
    // A file that this process had open for writing might still be busy when it is run.
    assert_eq!(finish(Command::new("cp").arg(&slangc).arg(folder.path("bin/slangc"))).status, 0);
    let mut libraries = Vec::new();
    for place in [slangc.with_file_name(""), slangc.with_file_name("../lib")] {
        for entry in std::fs::read_dir(place).into_iter().flatten().flatten() {
            let name = entry.file_name().into_string().unwrap();
            if name.starts_with("libslang") {
                symlink(entry.path(), folder.path("lib").join(&name)).unwrap();
                libraries.push(name);
            }
        }
    }
    (folder, libraries)
}

fn write_script(folder: &Folder, name: &str, line: &str) {
    folder.write(name, format!("#!/bin/sh\n{line}\n"));
    std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(0o755)).unwrap();
}

/// Runs the kernel with `bin/slangc`, and with a cache of the folder's own.
fn command(folder: &Folder, options: &str) -> Command {
    let mut command = folder.command(&format!("run k.slang --engine sim --json {options}"));
    command.env("LANESCOPE_SLANGC", folder.path("bin/slangc"));
    command.env("XDG_CACHE_HOME", folder.path("cache")).env("HOME", folder.path(""));
    command
}

fn result(output: Output) -> u64 {
    output.json()["buffers"]["result"][0].as_u64().unwrap()
}

/// Tells the files of the cache from any that replace them.
fn kept_files(folder: &Folder) -> Vec<(u64, SystemTime)> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder.path("cache/lanescope")).into_iter().flatten() {
        let metadata = entry.unwrap().metadata().unwrap();
        files.push((metadata.ino(), metadata.modified().unwrap()));
    }
    files.sort();
    files
}

#[test]
fn only_what_changed_is_compiled_again() {
    let (folder, _) = with_own_compiler();
    // The value, and whether it was compiled anew.
    let run = |options: &str| {
        let before = kept_files(&folder);
        let value = result(finish(&mut command(&folder, options)));
        (value, kept_files(&folder) != before)
    };
    assert_eq!(run("-D VALUE=1"), (1, true));
    assert_eq!(run("-D VALUE=1 --wave-size 8"), (1, false));
    assert_eq!(run("-D VALUE=2"), (2, true));
    folder.write("k.slang", KERNEL.replace("VALUE", "VALUE + 10"));
    assert_eq!(run("-D VALUE=2"), (12, true));
    assert_eq!(finish(Command::new("touch").arg(folder.path("bin/slangc"))).status, 0);
    assert_eq!(run("-D VALUE=2"), (12, true));
    for kept in std::fs::read_dir(folder.path("cache/lanescope")).unwrap() {
        std::fs::write(kept.unwrap().path(), "damaged").unwrap();
    }
    assert_eq!([run("-D VALUE=2"), run("-D VALUE=2")], [(12, true), (12, false)]);

    folder.write("k.slang", format!("#include \"value.h\"\n{KERNEL}"));
    for value in [3, 4] {
        folder.write("value.h", format!("#define VALUE {value}\n"));
        assert_eq!(run("").0, value);
    }
}

#[test]
fn a_wrapper_may_do_something_else_each_time() {
    // It lies among the libraries, as a script that stands in for a renamed compiler does.
    let (folder, _) = with_own_compiler();
    std::fs::rename(folder.path("bin/slangc"), folder.path("bin/real")).unwrap();
    write_script(&folder, "bin/slangc", "exec bin/real -DVALUE=$CHOICE \"$@\"");
    for value in [1, 2] {
        assert_eq!(result(finish(command(&folder, "").env("CHOICE", value.to_string()))), value);
    }
    let path = format!("{}:/usr/bin:/bin", folder.path("bin").display());
    for value in [3, 4] {
        let mut on_path = command(&folder, "");
        on_path.env_remove("LANESCOPE_SLANGC").env("PATH", &path).env("CHOICE", value.to_string());
        assert_eq!(result(finish(&mut on_path)), value);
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
    let (folder, _) = with_own_compiler();
    std::fs::rename(folder.path("bin/slangc"), folder.path("bin/real")).unwrap();
    folder.write("shim.rs", shim);
    let built = finish(Command::new("rustc").arg(folder.path("shim.rs")).arg("-o").arg(folder.path("bin/slangc")));
    assert_eq!(built.status, 0, "{}", built.stderr);
    for value in [1, 2] {
        assert_eq!(result(finish(command(&folder, "").env("CHOICE", value.to_string()))), value);
    }
}

/// A library that cannot be loaded shows that the compiler was started again.
#[cfg(target_os = "linux")]
#[test]
fn a_change_of_the_compilers_libraries_counts() {
    let (folder, libraries) = with_own_compiler();
    assert_eq!(result(finish(&mut command(&folder, "-D VALUE=1"))), 1);
    for name in &libraries {
        folder.write(&format!("elsewhere/{name}"), "another version");
    }
    let redirected = finish(command(&folder, "-D VALUE=1").env("LD_LIBRARY_PATH", folder.path("elsewhere")));
    assert!(redirected.refusal().contains("slangc failed"), "{}", redirected.stderr);

    assert_eq!(result(finish(&mut command(&folder, "-D VALUE=1"))), 1);
    for name in &libraries {
        std::fs::rename(folder.path("elsewhere").join(name), folder.path("lib").join(name)).unwrap();
    }
    let replaced = finish(&mut command(&folder, "-D VALUE=1"));
    assert!(replaced.refusal().contains("slangc failed"), "{}", replaced.stderr);
}
