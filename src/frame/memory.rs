//! How much memory a frame adds to the history.

use super::{Command, Frame, Group, Image, Path, Text};
use crate::picture::{Picture, Tiles};
use std::collections::HashSet;
use std::sync::Arc;

impl Frame {
    /// The memory that this frame holds and `earlier` doesn't.
    pub fn bytes_apart_from(&self, earlier: Option<&Frame>) -> usize {
        let (mut grids, mut patches, mut bytes) = (Vec::new(), HashSet::new(), 0);
        let earlier = earlier.map_or(&[][..], |frame| &frame.sketch.commands);
        visit(earlier, &mut |command| match command {
            Command::Mosaic(mosaic) => {
                patches.extend(mosaic.patches.iter().map(|(_, picture, _)| Arc::as_ptr(picture)))
            }
            Command::Image(image) if is_large(image) => _ = patches.insert(Arc::as_ptr(&image.picture)),
            other => grids.extend(grid_of(other)),
        });
        let mut grids = grids.into_iter();
        visit(&self.sketch.commands, &mut |command| {
            bytes += grid_of(command).map_or(0, |grid| match grids.next() {
                Some(old) if Arc::ptr_eq(old, grid) => 0,
                old => grid.bytes_apart_from(old.map(|old| &**old)),
            });
            bytes += own_bytes(command, &patches);
        });
        size_of::<Self>() + self.sketch.commands.capacity() * size_of::<Command>() + bytes
    }
}

fn visit<'a>(commands: &'a [Command], each: &mut impl FnMut(&'a Command)) {
    for command in commands {
        each(command);
        if let Command::Group(group) = command {
            visit(&group.commands, each);
        }
    }
}

/// Whether its picture is worth counting. A cutout gets a new one with each carve.
fn is_large(image: &Image) -> bool {
    image.picture.pixels.len() > 128 * 128
}

fn grid_of(command: &Command) -> Option<&Arc<Tiles<u32>>> {
    match command {
        Command::Land(land) => Some(&land.tiles),
        Command::Tiles(grid) => Some(&grid.cells),
        _ => None,
    }
}

/// With what the allocator adds. The `known` pictures are counted already.
fn own_bytes(command: &Command, known: &HashSet<*const Picture>) -> usize {
    match command {
        Command::OnScreen(_) | Command::Disc { .. } | Command::Line { .. } => 0,
        Command::Path(path) => size_of::<Path>() + size_of_val(&*path.points) / Arc::strong_count(&path.points) + 48,
        Command::Image(image) if is_large(image) && !known.contains(&Arc::as_ptr(&image.picture)) => {
            size_of::<Image>() + size_of_val(&image.picture.pixels[..])
        }
        Command::Image(_) => size_of::<Image>() + 16,
        Command::Water(pool) => size_of_val(&**pool) + size_of_val(&*pool.drops) + pool.foam.len() + 48,
        Command::Text(text) => size_of::<Text>() + text.text.len() + 32,
        Command::Land(land) => size_of_val(&**land) + 16,
        Command::Tiles(grid) => size_of_val(&**grid) + 16,
        Command::Particles(spray) => size_of_val(&**spray) + size_of_val(&*spray.batches) + 48,
        Command::Group(group) => size_of::<Group>() + group.commands.capacity() * size_of::<Command>() + 32,
        Command::Mosaic(mosaic) => {
            let new = mosaic.patches.iter().filter(|(_, picture, _)| !known.contains(&Arc::as_ptr(picture)));
            size_of_val(&mosaic.patches[..])
                + new.map(|(_, it, _)| size_of::<Picture>() + size_of_val(&it.pixels[..])).sum::<usize>()
        }
    }
}
