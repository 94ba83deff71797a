use super::*;
use crate::frame::{Image, Text};
use crate::geometry::{Pose, unit};
use crate::picture::{Picture, Tiles};
use glam::dvec2;
use std::f64::consts::PI;
use std::sync::Arc;

const WHITE: Ink = Ink { fill: Color::WHITE, stroke: Color::NONE, width: 0.0 };

fn frame(width: u32, height: u32, draw: impl FnOnce(&mut Sketch)) -> Frame {
    let mut sketch = Sketch::default();
    draw(&mut sketch);
    Frame { size: dvec2(width.into(), height.into()), background: Color::BLACK, camera: Projection::IDENTITY, sketch }
}

fn pixels_with(painter: &mut Painter, frame: &Frame) -> Vec<u32> {
    let (width, height) = (frame.size.x as usize, frame.size.y as usize);
    let mut picture = Picture::new(width, height, vec![0; width * height]);
    assert!(painter.paint(frame, 1.0, &mut Canvas::new(&mut picture), &|| true));
    picture.pixels
}

fn pixels(frame: &Frame) -> Vec<u32> {
    pixels_with(&mut Painter::default(), frame)
}

/// How many pixels' worth of white the drawing leaves on a canvas of 101 by 100.
fn area(draw: impl FnOnce(&mut Sketch)) -> f64 {
    pixels(&frame(101, 100, draw)).iter().map(|pixel| f64::from(pixel & 255) / 255.0).sum()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found - expected).abs() <= expected * share, "{found} is not {expected}");
}

fn star(radius: f64) -> Arc<[DVec2]> {
    (0..12).map(|corner| unit(f64::from(corner) * PI / 6.0) * radius / f64::from(1 + corner % 2)).collect()
}

fn image(picture: &Arc<Picture>, pose: Pose, half: DVec2, clip: Option<Arc<[DVec2]>>) -> Command {
    let area = Bounds { min: -half, max: half };
    Command::Image(Box::new(Image { clip, ..Image::new(picture.clone(), pose, area) }))
}

/// A different opaque colour at each place.
fn mottle(x: usize, y: usize) -> u32 {
    0xff00_0000 | ((x * 7919 + y) as u32).wrapping_mul(0x9e37_79b9) >> 8
}

fn mottled(width: usize, height: usize) -> Arc<Picture> {
    Arc::new(Picture::new(width, height, (0..width * height).map(|i| mottle(i % width, i / width)).collect()))
}

/// One of every command, about `size` across.
fn everything(sketch: &mut Sketch, at: DVec2, size: f64) {
    let (pose, glass) = (Pose::new(at, 0.4), Color(0x9040_c0ff));
    let ink = Ink { fill: glass, stroke: Color(0xc0ff_8020), width: (size / 9.0) as f32 };
    let tiles = Arc::new(Tiles::from_fn(70, 9, mottle));
    sketch.commands.push(Command::Land(Box::new(crate::frame::LandLook {
        tiles: tiles.clone(),
        corner: at,
        tint: Color::NONE,
        is_crisp: false,
    })));
    sketch.commands.push(Command::Land(Box::new(crate::frame::LandLook {
        tiles,
        corner: (at - 20.0).round(),
        tint: glass,
        is_crisp: false,
    })));
    sketch.commands.push(image(&mottled(9, 7), pose, DVec2::splat(size), None));
    sketch.commands.push(image(&mottled(1, 3), pose, dvec2(-size, size), Some(star(size))));
    sketch.commands.push(image(&mottled(6, 4), Pose::new(at.round(), 0.0), dvec2(3.0, 2.0), None));
    for radius in [size, size / 3.0, size / 8.0] {
        sketch.disc(at, radius, ink);
        sketch.disc(at + radius, radius, Ink::fill(glass));
    }
    sketch.shape(star(size), pose, true, ink);
    sketch.shape(star(size / 2.0), pose, false, Ink::stroke(glass, 1.0));
    sketch.line(at, at + dvec2(size, -2.0 * size), glass, size / 7.0);
    sketch.text(Text {
        text: "Ag\né".into(),
        pose,
        size: size.min(1e5),
        align: 0.5,
        font: crate::frame::font::Face::Sans.font().clone(),
        ink,
    });
}

#[test]
fn coverage_equals_area() {
    let at = dvec2(50.3, 49.6);
    for radius in [2.0, 3.0, 3.7, 7.5, 13.9, 40.0] {
        assert_near(area(|sketch| sketch.disc(at, radius, WHITE)), PI * radius * radius, 0.03 / (radius - 1.0));
        assert_near(area(|sketch| sketch.disc(at, radius, Ink::stroke(Color::WHITE, 2.0))), 4.0 * PI * radius, 0.02);
        assert_near(
            area(|sketch| sketch.shape(star(radius), Pose::new(at, 1.0), true, WHITE)),
            1.5 * radius * radius,
            0.01,
        );
    }
    for width in [0.3, 1.0, 6.0] {
        let (ends, capsule) =
            ([at - dvec2(32.0, 24.0), at + dvec2(32.0, 24.0)], 80.0 * width + PI * width * width / 4.0);
        assert_near(area(|sketch| sketch.line(ends[0], ends[1], Color::WHITE, width)), capsule, 0.03);
        assert_near(area(|sketch| sketch.path(ends, Color::WHITE, width)), capsule, 0.03);
    }
    let white = Arc::new(Picture::new(5, 5, vec![u32::MAX; 25]));
    assert_near(
        area(|sketch| sketch.commands.push(image(&white, Pose::new(at, 0.5), dvec2(30.0, 10.0), None))),
        1200.0,
        0.005,
    );
    let clipped = image(&white, Pose::new(at, 0.5), DVec2::splat(30.0), Some(star(28.0)));
    assert_near(area(|sketch| sketch.commands.push(clipped)), 1.5 * 28.0 * 28.0, 0.005);
}

#[test]
fn a_rectangle_on_whole_pixels_is_sharp() {
    let drawn =
        pixels(&frame(4, 3, |sketch| sketch.rect(DVec2::ONE, dvec2(2.0, 1.0), Ink::fill(Color::rgb(0x123456)))));
    assert_eq!(drawn, [0, 0, 0, 0, 0, 0x123456, 0x123456, 0, 0, 0, 0, 0].map(|color| Color::rgb(color).0));
}

#[test]
fn flush_rectangles_and_pictures_have_no_seams_at_any_zoom() {
    let white = Arc::new(Picture::new(4, 4, vec![u32::MAX; 16]));
    for (zoom, side) in [(0.65, 10.0), (1.7, 10.0), (3.0, 7.5), (1.0, 33.3), (0.65, 1.0_f64)] {
        let count = (100.0 / zoom / side) as usize + 2;
        let mut tiled = frame(100, 100, |sketch| {
            for index in 0..count * count {
                let (half, cell) = (DVec2::splat(side / 2.0), dvec2((index % count) as f64, (index / count) as f64));
                let (centre, corners) = (cell * side, Bounds { min: -half, max: half }.corners());
                match index % 4 {
                    0 => sketch.commands.push(image(&white, Pose::new(centre, 0.0), half, None)),
                    1 => sketch.commands.push(image(&white, Pose::new(centre, PI / 2.0), half, Some(corners.into()))),
                    _ => sketch.polygon(corners.map(|corner| centre + corner), WHITE),
                }
            }
        });
        tiled.camera = Projection::upright(zoom, DVec2::splat(-0.3));
        let darkest = pixels(&tiled).iter().map(|pixel| pixel & 255).min().unwrap();
        assert!(darkest >= 254, "{darkest} at a zoom of {zoom} with sides of {side}");
    }
}

#[test]
fn a_see_through_path_is_no_darker_at_its_joins() {
    let points = [dvec2(5.0, 5.0), dvec2(30.0, 8.0), dvec2(6.0, 14.0), dvec2(20.0, 2.0)];
    let drawn = pixels(&frame(40, 20, |sketch| sketch.path(points, Color(0x80ff_ffff), 5.0)));
    assert_eq!(drawn.iter().max(), Some(&0xff80_8080));
}

#[test]
fn pictures_and_lands_on_whole_pixels_are_copied() {
    let picture = mottled(70, 66);
    let middle = dvec2(35.0, 33.0);
    let shown = |half| {
        pixels(&frame(70, 66, |sketch| sketch.commands.push(image(&picture, Pose::new(middle, 0.0), half, None))))
    };
    assert!(shown(middle) == picture.pixels);
    assert!(shown(-middle).iter().eq(picture.pixels.iter().rev()));
    let tiles = Arc::new(Tiles::from_fn(90, 80, |x, y| mottle(x.saturating_sub(9), y.saturating_sub(3))));
    let land = Command::Land(Box::new(crate::frame::LandLook {
        tiles,
        corner: dvec2(-9.0, -3.0),
        tint: Color::NONE,
        is_crisp: false,
    }));
    assert!(pixels(&frame(70, 66, |sketch| sketch.commands.push(land))) == picture.pixels);
}

#[test]
fn a_turned_picture_is_sampled_between_its_pixels_whatever_its_size() {
    for size in [200, 300] {
        let (picture, half) = (mottled(size, size), DVec2::splat(size as f64 / 2.0));
        assert_eq!(picture.stacked().is_some(), size == 200);
        let pose = Pose::new(dvec2(20.3, 19.6), 0.7);
        let drawn = pixels(&frame(40, 40, |sketch| sketch.commands.push(image(&picture, pose, half, None))));
        for (index, pixel) in drawn.into_iter().enumerate() {
            let place = pose.localize(dvec2((index % 40) as f64, (index / 40) as f64) + 0.5) + half - 0.5;
            let share = |corner: DVec2| (1.0 - (place - corner).abs()).element_product();
            let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|step| place.floor() + step);
            for shift in [0, 8, 16] {
                let channel = |pixel: u32| f64::from(pixel >> shift & 255);
                let wanted: f64 =
                    corners.iter().map(|at| share(*at) * channel(mottle(at.x as usize, at.y as usize))).sum();
                assert!((channel(pixel) - wanted).abs() < 3.5, "size {size}, pixel {index}: {pixel:x}, not {wanted}");
            }
        }
    }
}

#[test]
fn huge_shapes_are_clipped_and_keep_their_edges() {
    assert_near(area(|sketch| sketch.line(dvec2(50.0, 0.0), dvec2(0.0, 1e10), Color::WHITE, 2.0)), 200.0, 0.01);
    assert_near(area(|sketch| sketch.disc(dvec2(50.0, 50.0), 1e9, WHITE)), 10_100.0, 0.0);
    assert_near(area(|sketch| sketch.disc(dvec2(50.0, 1e9 + 59.5), 1e9, WHITE)), 101.0 * 40.5, 0.001);
    assert_near(area(|sketch| sketch.disc(dvec2(1e9 + 60.5, 50.0), 1e9, WHITE)), 100.0 * 40.5, 0.001);
    let half = [dvec2(-1e10, -1e10), dvec2(1e10, 1e10), dvec2(-1e10, 1e10)];
    assert_near(area(|sketch| sketch.polygon(half, WHITE)), 5000.0, 0.001);
    assert_near(area(|sketch| sketch.polygon(half, Ink::stroke(Color::WHITE, 1e9))), 10_100.0, 0.0);
}

#[test]
fn nothing_of_any_size_anywhere_upsets_a_canvas_of_any_size() {
    let (mut painter, sample) =
        (Painter::default(), frame(40, 30, |sketch| everything(sketch, dvec2(20.0, 15.0), 12.0)));
    let places = [-1e15, -1e9, -7.3, 0.0, 4.5, 1e6, 1e12];
    for (width, height) in [(0, 0), (1, 1), (7, 2), (9, 17)] {
        for size in [0.0, 1e-9, 0.4, 5.0, 1e4, 1e9, 1e15] {
            for (at, scale) in
                places.iter().flat_map(|&x| places.map(|y| dvec2(x, y))).zip([1.0, 1e-4, 1e4, 0.7].iter().cycle())
            {
                let mut odd = frame(width, height, |sketch| everything(sketch, at, size));
                odd.camera.scale = *scale;
                assert!(pixels_with(&mut painter, &odd).iter().all(|pixel| pixel >> 24 == 255), "{at} {size} {scale}");
            }
        }
    }
    assert!(pixels_with(&mut painter, &sample) == pixels(&sample), "something was left in the painter's buffers");
}

#[test]
fn a_part_of_a_canvas_gets_the_same_pixels_and_keeps_them_in() {
    let scene = frame(21, 13, |sketch| everything(sketch, dvec2(15.2, 6.1), 14.0));
    let mut picture = Picture::new(40, 20, vec![7; 800]);
    Painter::default().paint(&scene, 1.0, &mut Canvas::new(&mut picture).part(dvec2(3.0, 2.0), scene.size), &|| true);
    assert!(picture.pixels.iter().copied().filter(|pixel| *pixel != 7).eq(pixels(&scene)));
    assert_ne!(picture.pixels[2 * 40 + 3], 7);
}

fn busy_frame(zoom: f64) -> Frame {
    let scene = frame(150, 310, |sketch| {
        (0..24).map(f64::from).for_each(|i| everything(sketch, dvec2(6.9 * i, 37.3 * i % 320.0), 3.0 + 2.9 * i));
    });
    Frame { camera: Projection::upright(zoom, DVec2::ZERO), ..scene }
}

#[test]
fn every_instruction_set_gives_the_same_pixels() {
    for scene in [1.0, 1.3].map(busy_frame) {
        for level in crate::simd::levels() {
            assert!(pixels_with(&mut Painter::new(level), &scene) == pixels(&scene), "{level:?}");
        }
    }
}

#[test]
fn any_number_of_threads_gives_the_same_pixels() {
    let mut painter = Painter::default();
    for (scene, threads) in
        [1.0, 1.3].into_iter().flat_map(|zoom| [2, 3, 8, 17].map(|threads| (busy_frame(zoom), threads)))
    {
        let job = Job::new(&scene.sketch, scene.camera, Projection::IDENTITY, &|| true);
        let (job, mut picture) =
            (Job { background: Some(scene.background), ..job }, Picture::new(150, 310, vec![0; 150 * 310]));
        assert!(crew::Pool::new(threads).work(|crew| painter.draw_bands(crew, &job, &mut Canvas::new(&mut picture))));
        assert!(painter.pens.len() == threads && picture.pixels == pixels(&scene), "{threads} threads");
    }
}

#[test]
fn painting_stops_when_told_to() {
    let scene = frame(1000, 1, |sketch| (0..1000).for_each(|x| sketch.disc(dvec2(x.into(), 0.5), 2.0, WHITE)));
    let mut picture = Picture::new(1000, 1, vec![0; 1000]);
    assert!(!Painter::default().paint(&scene, 1.0, &mut Canvas::new(&mut picture), &|| false));
    assert_eq!((picture.pixels[0], picture.pixels[999]), (Color::WHITE.0, Color::BLACK.0));
}
