//! Writes an edit by hand into the user's file.

use super::output::Output;
use crate::files::Content;
use crate::session::Rewrite;
use std::io::Write;

/// The file gets the new text whole or not at all, and only if it still has the old. The error is for the user.
pub fn rewrite(Rewrite { path, old, new }: &Rewrite) -> Result<(), String> {
    let name = path.file_name().unwrap_or_default().display();
    let check = || match Content::read(path) == Content::Bytes(old.clone()) {
        true => Ok(()),
        false => Err(format!("{name} has been changed elsewhere since, and that change is kept.")),
    };
    check()?;
    // The system lets an administrator write any file.
    if std::fs::metadata(path).is_ok_and(|about| about.permissions().readonly()) {
        return Err(format!("{name} is read-only."));
    }
    let mut output = Output::new(path)?;
    let written = output.write_all(new).and_then(|()| output.sync());
    // Flushing to disk is the slow part, so the last look comes after it.
    check()?;
    output.commit(written)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    fn edit(path: &std::path::Path) -> Result<(), String> {
        rewrite(&Rewrite { path: path.to_owned(), old: b"x = 1"[..].into(), new: b"x = 2"[..].into() })
    }

    #[test]
    fn a_file_is_written_through_its_link_with_its_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let [real, link] = ["real.lua", "link.lua"].map(|name| folder.path().join(name));
        fs::write(&real, "x = 1").unwrap();
        fs::set_permissions(&real, Permissions::from_mode(0o750)).unwrap();
        symlink("real.lua", &link).unwrap();
        edit(&link).unwrap();
        assert_eq!(fs::read_to_string(&real).unwrap(), "x = 2");
        assert!(link.is_symlink());
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o750);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }

    #[test]
    fn a_file_that_is_changed_gone_or_read_only_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scene.lua");
        assert!(edit(&path).unwrap_err().contains("changed elsewhere") && !path.exists());
        for (text, mode, why) in [("x = 3", 0o644, "changed elsewhere"), ("x = 1", 0o444, "read-only")] {
            fs::write(&path, text).unwrap();
            fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
            assert!(edit(&path).unwrap_err().contains(why));
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
        }
    }
}
