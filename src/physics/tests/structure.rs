//! The rules that the source of the physics keeps.

use std::path::{Path, PathBuf};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src/physics")
}

/// The path and the text of each file at or under `path`.
fn sources(path: &Path) -> Vec<(PathBuf, String)> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![(path.to_owned(), std::fs::read_to_string(path).unwrap())],
    }
}

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
}

/// The order is that of the table at the head of `mod.rs`.
#[test]
fn each_folder_uses_only_those_before_it() {
    let head = std::fs::read_to_string(root().join("mod.rs")).unwrap();
    let order: Vec<_> = head.lines().filter_map(|line| line.strip_prefix("//! | `")).map(first_word).collect();
    let declared: Vec<_> = head.lines().filter_map(|line| line.strip_prefix("mod ")).map(first_word).collect();
    assert!(declared.iter().all(|name| order.contains(name) || *name == "tests") && order.len() > 10, "{order:?}");
    for (place, name) in order.iter().enumerate() {
        let folder = root().join(name);
        for (path, text) in sources(&if folder.is_dir() { folder } else { folder.with_extension("rs") }) {
            let depth = path.strip_prefix(root()).unwrap().iter().count() - usize::from(path.ends_with("mod.rs"));
            let text = text.split("#[cfg(test)]\nmod tests").next().unwrap();
            for prefix in ["crate::physics::", &"super::".repeat(depth)] {
                for rest in text.split(prefix).skip(1) {
                    let list = rest.strip_prefix('{').map(|list| list.split('}').next().unwrap());
                    for used in list.unwrap_or(first_word(rest)).split(',').map(|item| first_word(item.trim())) {
                        let is_allowed = order[..=place].contains(&used) || used == "NONE";
                        assert!(is_allowed, "{} uses {used}", path.display());
                    }
                }
            }
        }
    }
}

#[test]
fn each_tolerance_names_a_test_that_exists() {
    let tests: String = sources(&root().join("tests")).into_iter().map(|(_, text)| text).collect();
    let tuning = std::fs::read_to_string(root().join("tuning.rs")).unwrap();
    let lines: Vec<_> = tuning.lines().collect();
    for pair in lines.windows(2).filter(|pair| pair[1].starts_with("pub const")) {
        let test = pair[0].strip_prefix("/// Test: `").map(first_word);
        assert!(test.is_some_and(|test| tests.contains(&format!("fn {test}()"))), "{}", pair[1]);
    }
}
