//! Aseprite's own files. The loader parses them. Layers are put together here, since its own rendering leaves out a cel's
//! opacity and a hidden group, and panics on damaged pixels.

use super::sheet::{Reel, Tag};
use super::{Blend, Color, Picture, check_size, pack, scaled};
use crate::limits;
use aseprite_loader::binary::blend_mode::BlendMode;
use aseprite_loader::binary::chunk::Chunk;
use aseprite_loader::binary::chunks::layer::{LayerFlags, LayerType};
use aseprite_loader::binary::chunks::tags::AnimationDirection;
use aseprite_loader::binary::color_depth::ColorDepth;
use aseprite_loader::binary::raw_file::parse_raw_file;
use aseprite_loader::loader::{AsepriteFile, FrameCel};
use std::sync::Arc;

/// The most frames that one tag shows before it ends or starts again.
const LONGEST_TAG: usize = 1 << 16;

/// The file starts with its own size, and then a mark of two bytes. A JPEG or a WebP may have a length there that looks like it.
pub fn is_aseprite(bytes: &[u8]) -> bool {
    let has_own_size = bytes.starts_with(&(bytes.len() as u32).to_le_bytes());
    bytes.get(4..6) == Some(b"\xe0\xa5") && (has_own_size || image::guess_format(bytes).is_err())
}

/// How a layer is laid on those below, and its opacity from 0 to 1. `None` if it is hidden.
type Laying = Option<(Blend, f64)>;

/// The first frame, with all of them as its reel.
pub fn decode(bytes: &[u8]) -> Result<Picture, String> {
    let damaged = || "it is a damaged or truncated Aseprite file".to_owned();
    let parsed = parse_raw_file(bytes).map_err(|_| damaged())?;
    let chunks = || parsed.frames.iter().flat_map(|frame| &frame.chunks);
    let layers: Vec<_> =
        chunks().filter_map(|it| if let Chunk::Layer(layer) = it { Some(layer) } else { None }).collect();
    // The loader panics on a cel of the layer after the last.
    if chunks().any(|chunk| matches!(chunk, Chunk::Cel(cel) if usize::from(cel.layer_index) >= layers.len())) {
        return Err(damaged());
    } else if let Some(layer) = layers.iter().find(|it| !matches!(it.layer_type, LayerType::Normal | LayerType::Group))
    {
        return Err(format!("its layer '{}' is a tilemap; in Aseprite, convert that to an ordinary layer", layer.name));
    }
    let file = AsepriteFile::load(bytes).map_err(|_| damaged())?;
    let ((width, height), count) = (file.size(), file.frames.len());
    check_size(f64::from(width), f64::from(height) * count as f64)
        .map_err(|why| format!("with all its frames, {why}"))?;
    if usize::from(width) * usize::from(height) * count == 0 {
        return Err("it has no pixels".into());
    }
    let layings = layings(&file)?;
    let frames = (0..count).map(|index| render(&file, index, &layings).map(Arc::new)).collect::<Option<Vec<_>>>();
    let durations = file.frames.iter().map(|frame| f64::from(frame.duration.max(1))).collect();
    let tags = file.tags.iter().map(|tag| order(tag, count)).collect::<Option<_>>();
    let reel = Reel { frames: frames.ok_or_else(damaged)?, durations, tags: tags.ok_or_else(damaged)? };
    let first = Picture::clone(&reel.frames[0]);
    Ok(Picture { reel: Some(Arc::new(reel)), ..first })
}

/// The flag of a layer that is only there to be traced over. The crate's constant for it is 0x64, which is three flags.
const REFERENCE_LAYER: u16 = 64;

fn layings(file: &AsepriteFile) -> Result<Vec<Laying>, String> {
    // Bit 0 of the header's flags says that a layer's opacity counts, and bit 1 that a group's does.
    let counts = |bit: u32| file.file.header.flags >> bit & 1 == 1;
    let (mut groups, mut layings) = (Vec::<f64>::new(), Vec::new());
    for layer in &file.file.layers {
        groups.truncate(layer.child_level.into());
        let is_group = layer.layer_type == LayerType::Group;
        let is_shown = layer.flags.contains(LayerFlags::VISIBLE) && layer.flags.bits() & REFERENCE_LAYER == 0;
        let own = if counts(is_group.into()) { f64::from(layer.opacity) / 255.0 } else { 1.0 };
        let opacity = if is_shown { own * groups.last().unwrap_or(&1.0) } else { 0.0 };
        groups.extend(is_group.then_some(opacity));
        layings.push(match layer.blend_mode {
            _ if is_group || opacity == 0.0 => None,
            BlendMode::Normal => Some((Blend::Normal, opacity)),
            BlendMode::Addition => Some((Blend::Add, opacity)),
            BlendMode::Multiply => Some((Blend::Multiply, opacity)),
            other => {
                let name = layer.name;
                return Err(format!("its layer '{name}' blends by {other:?}; Carom has Normal, Addition and Multiply"));
            }
        });
    }
    Ok(layings)
}

fn render(file: &AsepriteFile, index: usize, layings: &[Laying]) -> Option<Picture> {
    let [width, height] = [file.size().0, file.size().1].map(usize::from);
    let chunks = file.file.frames.get(index)?.cels.iter().flatten();
    let mut cels: Vec<_> = file.frames[index].cels.iter().zip(chunks).collect();
    cels.sort_by_key(|(cel, chunk)| (cel.layer_index as i64 + i64::from(chunk.z_index), chunk.z_index));
    let mut pixels = vec![0; width * height];
    for (cel, chunk) in cels {
        let Some((blend, opacity)) = *layings.get(cel.layer_index)? else { continue };
        let weight = (opacity * f64::from(chunk.opacity)).round() as u32;
        for (at, &[r, g, b, a]) in cel_pixels(file, cel)?.as_chunks().0.iter().enumerate() {
            let place = |within: usize, start: i16, most: usize| {
                within.checked_add_signed(start.into()).filter(|it| *it < most)
            };
            let (across, down) = (at % usize::from(cel.size.0), at / usize::from(cel.size.0));
            if let Some((x, y)) = place(across, cel.origin.0, width).zip(place(down, cel.origin.1, height)) {
                let top = scaled(Color(pack([a, r, g, b].map(u32::from))).pixel(), weight);
                pixels[y * width + x] = blend.lay(top, pixels[y * width + x]);
            }
        }
    }
    Some(Picture::new(width, height, pixels))
}

fn cel_pixels(file: &AsepriteFile, cel: &FrameCel) -> Option<Vec<u8>> {
    let (image, length) = (&file.images[cel.image_index], 4 * usize::from(cel.size.0) * usize::from(cel.size.1));
    // Deflate shrinks nothing by more than 1032 times, so a size beyond that is damage, and gets no memory.
    let is_whole = match image.compressed {
        true => length / 4 <= 1032 * image.data.len() && length as u64 / 4 <= limits::PIXELS,
        false => file.file.header.color_depth != ColorDepth::Rgba || image.data.len() == length,
    };
    let mut bytes = is_whole.then(|| vec![0; length])?;
    file.load_image(cel.image_index, &mut bytes).ok().map(|()| bytes)
}

fn order(tag: &aseprite_loader::loader::Tag, count: usize) -> Option<Tag> {
    let mut pass: Vec<_> = tag.range.clone().map(usize::from).collect();
    pass.last().filter(|last| **last < count)?;
    if matches!(tag.direction, AnimationDirection::Reverse | AnimationDirection::PingPongReverse) {
        pass.reverse();
    }
    let turns =
        pass.len() > 1 && matches!(tag.direction, AnimationDirection::PingPong | AnimationDirection::PingPongReverse);
    let mut order = pass.clone();
    // Aseprite counts each way of a ping-pong as one repeat, and doesn't show the frame at a turn twice.
    for _ in 1..tag.repeat.map_or(1 + usize::from(turns), usize::from).min(LONGEST_TAG / pass.len()) {
        turns.then(|| pass.reverse());
        order.extend(&pass[usize::from(turns)..]);
    }
    order.pop_if(|_| turns && tag.repeat.is_none());
    Some(Tag { name: tag.name.clone(), order, loops: tag.repeat.is_none() })
}

#[cfg(test)]
mod tests {
    use crate::picture::decode;

    /// 4×2, with a red layer at half a cel's opacity over a blue one, and a green one in a hidden group. In frame n the red
    /// pixel is at x = n. The tag "swing" is a ping-pong, and "once" is the last two frames, backward.
    const FILE: &[u8] = include_bytes!("../../tests/cases/assets/swing.aseprite");

    #[test]
    fn layers_frames_and_tags_are_as_aseprite_shows_them() {
        let reel = decode(FILE).unwrap().reel.unwrap();
        assert_eq!(reel.frames[1].pixels[..3], [0xff0000ff, 0xff80007f, 0xff0000ff]);
        let shown =
            |tag: usize| (0..7).map(|step| reel.frame_at(&reel.tags[tag], f64::from(step) * 100.0)).collect::<Vec<_>>();
        assert_eq!([shown(0), shown(1)], [[0, 1, 2, 1, 0, 1, 2], [2, 1, 1, 1, 1, 1, 1]]);
    }

    #[test]
    fn a_damaged_file_is_refused_or_read_without_a_panic() {
        assert!((0..FILE.len()).all(|length| decode(&FILE[..length]).is_err()));
        for (index, byte) in (0..FILE.len()).flat_map(|index| [0, 3, 0xff].map(|byte| (index, byte))) {
            let mut file = FILE.to_vec();
            file[index] = byte;
            _ = decode(&file);
        }
    }
}
