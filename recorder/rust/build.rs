//! Finds libjitstat, or builds it from the checkout that holds this crate.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

fn output_of(command: &mut Command, remedy: &str) -> String {
    match command.output() {
        Ok(output) if output.status.success() => String::from_utf8_lossy(&output.stdout).into(),
        Ok(output) => panic!(
            "{command:?} failed. {remedy}\n{}",
            String::from_utf8_lossy(&output.stderr)
        ),
        Err(error) => panic!("{command:?}: {error}. {remedy}"),
    }
}

fn build(checkout: &Path, target: &str) -> PathBuf {
    let remedy = "Building libjitstat needs gcc, make, cmake, pkgconf and libmsgpack-dev.";
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    for sources in ["format", "recorder/src", "recorder/include"] {
        println!(
            "cargo:rerun-if-changed={}",
            checkout.join(sources).display()
        );
    }
    let options = ["-DJITSTAT_VIEWER=OFF", "-DJITSTAT_ADAPTERS=OFF"];
    output_of(
        Command::new("cmake")
            .arg("-S")
            .arg(checkout)
            .arg("-B")
            .arg(&folder)
            .args(options),
        remedy,
    );
    let jobs = env::var("NUM_JOBS").expect("Cargo sets NUM_JOBS");
    output_of(
        Command::new("cmake").arg("--build").arg(&folder).args([
            "--target",
            target,
            "--parallel",
            &jobs,
        ]),
        remedy,
    );
    folder.join("lib")
}

fn installed() -> PathBuf {
    let remedy = "Install jitstat, or set JITSTAT_LIB_DIR to the folder that holds libjitstat.";
    println!("cargo:rerun-if-env-changed=PKG_CONFIG_PATH");
    output_of(
        Command::new("pkg-config").args(["--variable=libdir", "jitstat"]),
        remedy,
    )
    .trim()
    .into()
}

fn main() {
    let (kind, target) = match env::var_os("CARGO_FEATURE_SHARED") {
        Some(_) => ("dylib", "jitstat"),
        None => ("static", "jitstat_static"),
    };
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folder = match env::var_os("JITSTAT_LIB_DIR") {
        Some(folder) => PathBuf::from(folder),
        None if checkout.join("recorder/include/jitstat.h").exists() => build(&checkout, target),
        None => installed(),
    };
    println!("cargo:rerun-if-env-changed=JITSTAT_LIB_DIR");
    if !folder.starts_with(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR")) {
        println!("cargo:rerun-if-changed={}", folder.display());
    }
    println!("cargo:rustc-link-search=native={}", folder.display());
    println!("cargo:rustc-link-lib={kind}=jitstat");
}
