//! The numbers of a layer's tiles, in each of Tiled's encodings.

use super::node::Node;
use crate::limits;
use crate::spelling::{grouped, shortened};
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::I64Vec2;
use std::io::Read;

/// A rectangle of cells, row by row.
pub struct Chunk {
    pub corner: I64Vec2,
    pub size: I64Vec2,
    pub numbers: Vec<u32>,
}

/// `count` has the cells of the layers before, and gets this one's added.
pub fn chunks(layer: Node, count: &mut u64) -> Result<Vec<Chunk>, String> {
    let mut chunk = |holder: Node| {
        let (width, height) = (holder.count("width", 0)?, holder.count("height", 0)?);
        *count += width as u64 * height as u64;
        if *count > limits::MAP_CELLS {
            return Err(format!(
                "{width} by {height} cells are past the limit of {} in all layers",
                grouped(limits::MAP_CELLS)
            ));
        }
        let numbers = numbers(holder, layer, width * height)?;
        // A layer of an infinite map that has no tiles has no chunks, and so no cells.
        if numbers.len() != width * height && !numbers.is_empty() {
            let found = if numbers.len() > width * height { "more".into() } else { numbers.len().to_string() };
            return Err(format!("{width} by {height} cells need {} tiles, and there are {found}", width * height));
        }
        let (corner, size) = (holder.vector(["x", "y"], 0.0)?.as_i64vec2(), I64Vec2::new(width as i64, height as i64));
        Ok((!numbers.is_empty()).then_some(Chunk { corner, size, numbers }))
    };
    match layer.get("chunks") {
        Some(_) => layer.list("chunks").filter_map(|holder| chunk(holder).transpose()).collect(),
        None => chunk(layer).map(Vec::from_iter),
    }
}

fn numbers(holder: Node, layer: Node, expected: usize) -> Result<Vec<u32>, String> {
    let Some(text) = holder.text("data").map(str::trim) else {
        holder.get("data").ok_or("the tiles are missing")?;
        return holder.list("data").map(Node::as_tile).collect();
    };
    match layer.text("encoding").unwrap_or("base64") {
        _ if text.is_empty() => Ok(Vec::new()),
        "csv" => {
            let number = |word: &str| {
                word.trim().parse().map_err(|_| format!("'{}' is no tile's number", shortened(word.trim(), 20)))
            };
            text.trim_end_matches(',').split(',').map(number).collect()
        }
        "base64" => {
            let packed = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
            let packed = packed.map_err(|error| format!("the base64 is damaged: {error}"))?;
            match unpacked(&packed, layer.text("compression").unwrap_or_default(), 4 * expected as u64 + 4)?.as_chunks()
            {
                (fours, []) => Ok(fours.iter().map(|four| u32::from_le_bytes(*four)).collect()),
                _ => Err("the tiles are cut short".into()),
            }
        }
        other => Err(format!("the encoding is '{other}', and Carom reads csv and base64")),
    }
}

fn unpacked(packed: &[u8], compression: &str, most: u64) -> Result<Vec<u8>, String> {
    let damaged = |error: &dyn std::fmt::Display| format!("the {compression} data is damaged: {error}");
    let stream: Box<dyn Read> = match compression {
        "" => Box::new(packed),
        "gzip" => Box::new(flate2::read::GzDecoder::new(packed)),
        "zlib" => Box::new(flate2::read::ZlibDecoder::new(packed)),
        "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(packed).map_err(|error| damaged(&error))?),
        other => return Err(format!("the compression is '{other}', and Carom reads gzip, zlib and zstd")),
    };
    let mut bytes = Vec::new();
    stream.take(most).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
    Ok(bytes)
}
