//! Packs `crates/bindings` as an npm tarball.

use crate::WASM;
use anyhow::Result;
use std::path::Path;
use xshell::{Shell, cmd};

pub fn pack(shell: &Shell) -> Result<()> {
    let folder = "target/npm/package";
    let built = Path::new(&shell.var("CARGO_TARGET_DIR").unwrap_or("target".into()))
        .join(WASM)
        .join("worker/lockstep_bindings.wasm");
    shell.remove_path("target/npm")?;
    cmd!(shell, "cargo build --locked -p lockstep-bindings --profile worker --target {WASM}").run()?;
    cmd!(shell, "wasm-bindgen --target web --out-name lockstep --out-dir {folder} {built}").run()?;
    for file in shell.read_dir("crates/bindings/npm")?.into_iter().chain(["LICENSE".into()]) {
        shell.copy_file(file, folder)?;
    }
    Ok(cmd!(shell, "npm pack --silent ./{folder} --pack-destination target/npm").run()?)
}
