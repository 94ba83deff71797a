//! Small maps in each of the forms that Tiled writes.

use super::*;
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use serde_json::json;
use std::io::Read;

/// Any picture but "lost.png" is a sheet of four tiles of 8 pixels.
struct Shelf<'a>(&'a [(&'a str, &'a str)]);

impl Library for Shelf<'_> {
    fn text(&self, name: &str) -> Result<String, String> {
        self.0.iter().find(|(own, _)| *own == name).map(|(_, text)| (*text).into()).ok_or(format!("no '{name}'"))
    }

    fn picture(&self, name: &str) -> Result<Arc<Picture>, String> {
        (!name.ends_with("lost.png"))
            .then(|| Arc::new(Picture::new(16, 16, vec![!0; 256])))
            .ok_or(format!("no '{name}'"))
    }
}

const TILESET: &str = r#"<tileset name="t" tilewidth="8" tileheight="8" columns="2"><image source="t.png"/>
    <tile id="1" type="ice"><properties><property name="slip" type="float" value="0.5"/></properties></tile></tileset>"#;
const TEMPLATE: &str = r#"<template><tileset firstgid="1" source="../sets/t.tsx"/>
    <object name="gem" gid="2" width="8" height="8"><properties><property name="worth" type="int" value="5"/>
    <property name="rare" type="bool" value="true"/></properties></object></template>"#;
/// The last is mirrored and turned.
const NUMBERS: [u32; 4] = [1, 0, 4, 0xa000_0002];

fn xml(attributes: &str, layers: &str) -> String {
    let size = r#"width="2" height="2" tilewidth="8" tileheight="8""#;
    format!(r#"<map {attributes} {size}><tileset firstgid="1" source="../sets/t.tsx"/>{layers}</map>"#)
}

fn layer(data: &str) -> String {
    format!(r#"<layer name="ground" width="2" height="2">{data}</layer>"#)
}

fn open(text: &str) -> Result<Map, String> {
    read(&Shelf(&[("maps/a.tmx", text), ("sets/t.tsx", TILESET), ("kinds/gem.tx", TEMPLATE)]), "maps/a.tmx")
}

fn flat(layers: &str) -> Result<Map, String> {
    open(&xml(r#"orientation="orthogonal""#, layers))
}

fn numbers(map: &Map) -> [u32; 4] {
    [(0, 0), (1, 0), (0, 1), (1, 1)].map(|cell| map.get(0, cell.into()))
}

#[test]
fn every_encoding_gives_the_same_cells() {
    let bytes = NUMBERS.map(u32::to_le_bytes).concat();
    let packed = |mut encoder: Box<dyn Read + '_>| {
        let mut out = Vec::new();
        encoder.read_to_end(&mut out).unwrap();
        out
    };
    let zstd = ruzstd::encoding::compress_to_vec(&bytes[..], ruzstd::encoding::CompressionLevel::Fastest);
    let codings = [
        ("", bytes.clone()),
        ("gzip", packed(Box::new(GzEncoder::new(&bytes[..], Compression::fast())))),
        ("zlib", packed(Box::new(ZlibEncoder::new(&bytes[..], Compression::fast())))),
        ("zstd", zstd),
    ];
    let in_json = |data: Json, compression: &str| {
        let encoding = if data.is_string() { "base64" } else { "csv" };
        let layer = json!({ "type": "tilelayer", "width": 2, "height": 2, "data": data, "encoding": encoding, "compression": compression });
        let map = json!({ "orientation": "orthogonal", "width": 2, "height": 2, "tilewidth": 8, "tileheight": 8,
            "tilesets": [{ "firstgid": 1, "source": "../sets/t.tsx" }], "layers": [layer] });
        open(&map.to_string())
    };
    let mut maps = vec![
        flat(&layer(&format!("<data encoding=\"csv\">\n1,0,\r\n4,{}\n</data>", NUMBERS[3]))),
        flat(&layer(&format!(r#"<data><tile gid="1"/><tile/><tile gid="4"/><tile gid="{}"/></data>"#, NUMBERS[3]))),
        in_json(json!(NUMBERS), ""),
    ];
    for (name, bytes) in codings {
        let text = BASE64_STANDARD.encode(bytes);
        maps.push(flat(&layer(&format!("<data encoding=\"base64\" compression=\"{name}\">\n {text}\n</data>"))));
        maps.push(in_json(json!(text), name));
    }
    maps.into_iter().for_each(|map| assert_eq!(numbers(&map.unwrap()), NUMBERS));
}

#[test]
fn an_infinite_map_spans_its_chunks() {
    let chunks =
        r#"<chunk x="-4" y="-2" width="2" height="1">3,0</chunk><chunk x="6" y="0" width="1" height="1">1</chunk>"#;
    let map = open(&xml(
        r#"orientation="orthogonal" infinite="1""#,
        &layer(&format!("<data encoding=\"csv\">{chunks}</data>")),
    ));
    let map = map.unwrap();
    assert_eq!((map.plan.first, map.plan.counts), (I64Vec2::new(-4, -2), I64Vec2::new(11, 3)));
    assert_eq!([(-4, -2), (6, 0), (0, 0), (99, 0)].map(|cell| map.get(0, cell.into())), [3, 1, 0, 0]);
}

#[test]
fn an_object_has_its_own_values_over_its_templates_and_its_tiles_in_its_groups_place() {
    let object = r#"<object id="7" template="../kinds/gem.tx" x="10" y="30"><properties><property name="worth" type="int" value="9"/></properties></object>"#;
    let map = flat(&format!(
        r#"<group name="g" offsetx="100"><objectgroup name="loot" offsety="1">{object}</objectgroup></group>"#
    ));
    let map = map.unwrap();
    let MapObject { about, corner, size, .. } = &map.plan.objects[0];
    // Tiled places a tile by its lower left corner.
    assert_eq!((*corner, *size), (DVec2::new(110.0, 23.0), DVec2::splat(8.0)));
    assert_eq!([&about["name"], &about["class"]], ["gem", "ice"]);
    assert_eq!(about["properties"], json!({ "worth": 9, "rare": true, "slip": 0.5 }));
}

#[test]
fn what_is_damaged_or_lacking_is_named() {
    let csv = |cells: &str| layer(&format!("<data encoding=\"csv\">{cells}</data>"));
    let cases = [
        (open(&xml(r#"orientation="isometric""#, "")), "isometric"),
        (flat(&csv("1,2,3")), "need 4 tiles, and there are 3"),
        (flat(&csv("1,2,3,5")), "column 2, row 2 has tile 5"),
        (flat(&csv("1,2,x,4")), "'x'"),
        (flat(&layer(r#"<data encoding="base64" compression="lzma">AAAA</data>"#)), "lzma"),
        (flat(r#"<layer width="60000" height="60000"><data encoding="csv">1</data></layer>"#), "limit"),
        (flat(r#"<tileset firstgid="9" source="gone.tsx"/>"#), "maps/gone.tsx"),
        (flat(r#"<imagelayer><image source="lost.png"/></imagelayer>"#), "maps/lost.png"),
        (flat(&"<group>".repeat(5000)), "nested"),
        (flat("<layer"), "XML is damaged"),
        (open(TILESET), "tileset, and not a map"),
    ];
    for (map, cause) in cases {
        let error = map.expect_err(cause);
        assert!(error.contains("'maps/a.tmx'") && error.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn no_change_of_one_character_makes_the_reader_panic() {
    let object = r#"<objectgroup><object template="../kinds/gem.tx" x="1"/><object><polygon points="0,0 4,1 2,5"/></object></objectgroup>"#;
    let text = xml(r#"orientation="orthogonal""#, &(layer("<data encoding=\"csv\">1,0,4,2</data>") + object));
    let changes = (0..text.len()).flat_map(|at| ["", "0", "-", "99999999999", "<", "e999"].map(|new| (at, new)));
    let opened = changes.filter(|(at, new)| open(&[&text[..*at], new, &text[at + 1..]].concat()).is_ok()).count();
    assert!(opened > 50, "{opened}");
}

#[test]
fn a_polyline_is_solid_only_along_its_line() {
    let area = |points: &[[i32; 2]]| -> f64 {
        let object = json!({ "polyline": points.iter().map(|[x, y]| json!({ "x": x, "y": y })).collect::<Vec<_>>() });
        let shapes = objects::Outline::of(Node(&object)).unwrap().solids(DVec2::ZERO);
        shapes.iter().map(|corners| crate::geometry::polygon::signed_area(corners).abs()).sum()
    };
    assert_eq!([area(&[[0, 0], [0, 8], [8, 8]]), area(&[[0, 4], [4, 4], [8, 4]])], [16.0, 8.0]);
    assert_eq!(area(&[[0, 0], [0, 8], [8, 8], [0, 0]]), 32.0);
}
