//! The limits that the manual states. Messages take their numbers from here, and a test writes the manual's table.

pub const LUA_FILE_BYTES: u64 = 16 << 20;
/// A web page has 4 GiB in all, and a table that grows needs room for its old and its new array.
const PAGE_LUA_HEAP_BYTES: usize = 512 << 20;
pub const LUA_HEAP_BYTES: usize = if cfg!(in_page) { PAGE_LUA_HEAP_BYTES } else { 1 << 30 };
pub const OBJECT_BYTES: usize = 1 << 30;
pub const PICTURE_BYTES: usize = 1 << 30;
pub const PIXELS: u64 = 100_000_000;
pub const UNPACKED_SVG_BYTES: usize = 64 << 20;
pub const OBJECTS: usize = 500_000;
pub const PARTS: usize = 1000;
pub const CUTOUTS: usize = 5000;
pub const DROPS: usize = 500_000;
/// A step that finds more is refused, before it runs out of memory.
pub const PAIRS: usize = 5_000_000;
pub const COMMANDS: usize = 2_000_000;
pub const SPLITS: u32 = 12;
pub const CORNERS: usize = 12_288;
/// Of all the layers of a map together.
pub const MAP_CELLS: u64 = 50_000_000;
pub const MAP_LAYERS: usize = 1000;
pub const TILE_KINDS: usize = 250_000;
pub const PARTICLES: u64 = 1_000_000;
pub const SAVED_BYTES: usize = 1 << 20;
pub const SAVED_DEPTH: usize = 32;
pub const PARAMS: usize = 1000;
pub const PLOTS: usize = 1000;
pub const GRAPHED_PLOTS: usize = 18;
/// An uncompressed picture of the largest size fits.
pub const FILE_BYTES: u64 = 512 << 20;
pub const DATA_FILE_BYTES: usize = 64 << 20;
/// About 23 minutes of stereo at 48 kHz.
pub const SOUND_BYTES: usize = 256 << 20;
pub const ALL_SOUND_BYTES: usize = 512 << 20;
pub const PACK_BYTES: usize = 1 << 30;
pub const PACK_FILES: usize = 50_000;
/// The files become one string, and Chromium's longest has 512 MiB.
pub const PAGE_BYTES: usize = 256 << 20;
pub const SWEEP_RUNS: u64 = 10_000_000;
pub const SCENE_BYTES: usize = OBJECT_BYTES + PICTURE_BYTES;
/// Of a scene or a canvas, in pixels.
pub const SIDE: i64 = 8192;
pub const SEGMENTS: i64 = 100_000;
pub const TAGS: usize = 100_000;

pub fn past_scene_bytes() -> String {
    format!("that would take the scene past the engine's memory limit of {}", crate::spelling::in_units(SCENE_BYTES))
}

#[test]
fn the_manual_has_these_limits() {
    use crate::spelling::{grouped, in_units};
    let rows = [
        ("a Lua file", in_units(LUA_FILE_BYTES as usize)),
        ("Lua's memory", in_units(LUA_HEAP_BYTES)),
        ("Lua's memory in a web page", in_units(PAGE_LUA_HEAP_BYTES)),
        ("the engine's memory for one scene, half for objects and half for pictures", in_units(SCENE_BYTES)),
        ("pixels of a picture or a land", grouped(PIXELS)),
        ("a compressed SVG, once unpacked", in_units(UNPACKED_SVG_BYTES)),
        ("pixels along a side of the scene or of a canvas", grouped(SIDE)),
        ("objects, in a scene or in a map", grouped(OBJECTS)),
        ("parts of one compound", grouped(PARTS)),
        ("cutouts", grouped(CUTOUTS)),
        ("drops of water", grouped(DROPS)),
        ("touching pairs", grouped(PAIRS)),
        ("drawing commands in a tick", grouped(COMMANDS)),
        ("`splits`", grouped(SPLITS)),
        ("corners of one outline", grouped(CORNERS)),
        ("`segments`", grouped(SEGMENTS)),
        ("tags in `defaults`", grouped(TAGS)),
        ("cells in all layers of a map", grouped(MAP_CELLS)),
        ("layers of a map", grouped(MAP_LAYERS)),
        ("kinds of tile in a map", grouped(TILE_KINDS)),
        ("particles of one emitter", grouped(PARTICLES)),
        ("`scene.saved`", format!("{}, and {SAVED_DEPTH} tables deep", in_units(SAVED_BYTES))),
        ("params", grouped(PARAMS)),
        ("plots", format!("{}; the window graphs the first {GRAPHED_PLOTS}", grouped(PLOTS))),
        ("a picture, sound or input file", in_units(FILE_BYTES as usize)),
        ("a file of data, or the `rows` of a map", in_units(DATA_FILE_BYTES)),
        ("one decoded sound", in_units(SOUND_BYTES)),
        ("all of a scene's decoded sounds", in_units(ALL_SOUND_BYTES)),
        ("a pack", format!("{}, or {} files in the scene's folder", in_units(PACK_BYTES), grouped(PACK_FILES))),
        ("the files of a web page", in_units(PAGE_BYTES)),
        ("runs in a sweep", grouped(SWEEP_RUNS)),
    ];
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/limits.md");
    let page = std::fs::read_to_string(path).unwrap();
    let (before, rest) = page.split_once("| what | limit |\n").unwrap();
    let table = rows.map(|(what, limit)| format!("| {what} | {limit} |\n")).concat();
    let wanted = format!("{before}| what | limit |\n| --- | --- |\n{table}\n{}", rest.split_once("\n\n").unwrap().1);
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path, &wanted).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == wanted, "docs/limits.md is stale: run BLESS=1 cargo test");
}
