//! `carom pack`: one file that plays a scene. The file's name says what kind it is.

mod gather;
mod page;
mod program;

pub use gather::is_loadable;
pub use program::own_scene;

use super::cli::PackOptions;
use super::output::Output;
use super::{Failure, check, console, locate};
use crate::files::Files;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How long a scene runs before it is packed, to show its errors and the files that it reads.
const TRIAL_TICKS: u64 = 60;
/// Endings that promise a kind of file which Carom can't make.
const FOREIGN: &str =
    "7z aab apk app appimage bat bz2 cmd deb dll dmg gz ipa jar js love msi pkg rar rpm swf tar tgz wasm xhtml xz";

enum Target {
    Page {
        is_zipped: bool,
    },
    /// With the `carom` that is to play it.
    Program(Vec<u8>),
}

/// Also gives the name to write, since a program on Windows needs its ending.
fn target(PackOptions { output, editor, player, .. }: &PackOptions) -> Result<(Target, PathBuf), Failure> {
    let ending = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let refusal = |why: &str| format!("won't write {}: {why}", output.display());
    let target = match (ending.as_str(), player) {
        _ if gather::is_loadable(output) => {
            return Err(refusal("that is a name for a scene's own file, not for a program").into());
        }
        ("html" | "htm" | "zip", None) => return Ok((Target::Page { is_zipped: ending == "zip" }, output.clone())),
        _ if *editor => {
            return Err(Failure::usage(
                "--editor makes a page: give no --player, and a name that ends in .html or .zip",
            ));
        }
        ("exe", Some(player)) => Target::Program(program::windows_player(player)?),
        (_, Some(_)) => return Err(Failure::usage("--player makes a Windows program, so the name must end in .exe")),
        ("exe", None) if !cfg!(windows) => {
            return Err(refusal(
                "a Windows program needs a Windows carom.exe to play it. Take one from a release of this version, or from \
                 `cargo install` on Windows, and add --player carom.exe. A page (-o game.html) plays on Windows as it is",
            )
            .into());
        }
        (ending, None) if FOREIGN.split(' ').any(|foreign| foreign == ending) => {
            return Err(refusal("Carom makes a page (.html or .zip), a Windows program (.exe), or with no ending a program for this system").into());
        }
        (_, None) => {
            let own = std::env::current_exe().and_then(std::fs::read);
            Target::Program(own.map_err(|error| format!("can't read this program to copy it: {error}"))?)
        }
    };
    let needs_ending = cfg!(windows) && ending != "exe" && output != "-";
    Ok((target, if needs_ending { output.with_added_extension("exe") } else { output.clone() }))
}

pub fn pack(options: &PackOptions) -> Result<(), Failure> {
    let (target, path) = target(options)?;
    let files = options.scene.as_deref().map(locate::scene).transpose()?.map(|source| Files::new(Arc::new(source)));
    let mut output = if matches!(target, Target::Program(_)) { Output::executable(&path) } else { Output::new(&path) }?;
    let (title, bundle) = match &files {
        Some(files) => (try_scene(files, &output, options.player.as_deref())?, Some(gather::gather(files)?)),
        None => ("Carom playground".into(), None),
    };
    match (target, &bundle) {
        (Target::Page { is_zipped }, _) => {
            let html = page::html(&title, bundle.as_ref(), options.editor)?;
            match if is_zipped { page::zipped(&html) } else { Ok(html.into_bytes()) } {
                Ok(bytes) => output.save(&bytes)?,
                Err(error) => output.commit(Err(error))?,
            }
        }
        (Target::Program(player), Some(bundle)) => {
            let written = program::write(&player, bundle, &mut output);
            output.commit(written)?;
        }
        (Target::Program(_), None) => return Err(Failure::usage("name the scene to pack")),
    }
    let packed = match bundle.map(|bundle| bundle.files.len()) {
        None => "the playground".into(),
        Some(1) => "1 file".into(),
        Some(count) => format!("{count} files"),
    };
    console::say(&format!("Packed {packed} into {}.", path.display()));
    Ok(())
}

/// Gives the scene's title.
fn try_scene(files: &Arc<Files>, output: &Output, player: Option<&Path>) -> Result<String, Failure> {
    let others = Vec::from_iter(player.map(Path::to_owned));
    output.refuse_to_replace(files, &others)?;
    let title = check::try_out(files, TRIAL_TICKS, |runner| runner.scene().title())?;
    output.refuse_to_replace(files, &others)?;
    Ok(title)
}
