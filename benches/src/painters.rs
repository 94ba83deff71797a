//! The drawing peers, on one thread. Each makes its paths and pictures once, and whole frames from them.

use crate::workload::{Drawing, HEIGHT, Mark, TICKS, WIDTH};
use crate::{Outcome, Result};
use std::time::{Duration, Instant};

/// Frames don't depend on each other and cost about the same, so the peers draw only every tenth.
const STRIDE: usize = 10;

fn milliseconds_a_frame(drawing: Drawing, mut draw: impl FnMut(&[Mark])) -> f64 {
    let time = |tick| {
        let (marks, start) = (drawing.frame(tick), Instant::now());
        draw(&marks);
        start.elapsed()
    };
    let times: Vec<_> = (STRIDE as u32..=TICKS).step_by(STRIDE).map(time).collect();
    times.iter().sum::<Duration>().as_secs_f64() * 1000.0 / times.len() as f64
}

/// How far a last frame is from Carom's, which shows that both did the same work.
fn likeness(rgba: &[u8], reference: &[u8]) -> String {
    let sum: u64 = rgba.iter().zip(reference).map(|(a, b)| u64::from(a.abs_diff(*b))).sum();
    format!("colours differ from Carom's by {:.2} of 255 on average", sum as f64 / (rgba.len() / 4 * 3) as f64)
}

pub fn vello(drawing: Drawing, reference: &[u8]) -> Result<Outcome> {
    use vello_cpu::color::{AlphaColor, palette::css::WHITE};
    use vello_cpu::kurbo::{Affine, BezPath, Circle, Rect, Shape, Stroke};
    use vello_cpu::peniko::{ImageQuality, ImageSampler};
    use vello_cpu::{Image, ImageSource, Pixmap, RenderContext, Resources};

    let (mut context, mut resources) = (RenderContext::new(WIDTH as u16, HEIGHT as u16), Resources::new());
    let mut pixmap = Pixmap::new(WIDTH as u16, HEIGHT as u16);
    let color = |[r, g, b]: [u8; 3]| AlphaColor::from_rgb8(r, g, b);
    let disc = Circle::new((0.0, 0.0), Drawing::DISC_RADIUS.into()).to_path(0.1);
    let [first, rest @ ..] = Drawing::outline().map(|corner| (f64::from(corner.x), f64::from(corner.y)));
    let mut star = BezPath::new();
    star.move_to(first);
    rest.into_iter().for_each(|corner| star.line_to(corner));
    star.close_path();
    let picture = Pixmap::from_png(std::io::Cursor::new(Drawing::SPRITE))?;
    let frame = Rect::new(0.0, 0.0, picture.width().into(), picture.height().into());
    let sampler = ImageSampler { quality: ImageQuality::Medium, ..ImageSampler::default() };
    let sprite = Image { image: ImageSource::Pixmap(picture.into()), sampler };

    let milliseconds = milliseconds_a_frame(drawing, |marks| {
        context.reset();
        context.set_paint(color(Drawing::BACKGROUND));
        context.fill_rect(&Rect::new(0.0, 0.0, WIDTH.into(), HEIGHT.into()));
        context.set_stroke(Stroke::new(Drawing::STROKE_WIDTH.into()).with_join(vello_cpu::kurbo::Join::Miter));
        for mark in marks {
            let moved = Affine::translate((f64::from(mark.x), f64::from(mark.y)));
            match drawing {
                Drawing::Discs => {
                    context.set_transform(moved);
                    context.set_paint(color(mark.rgb));
                    context.fill_path(&disc);
                }
                Drawing::Stars => {
                    context.set_transform(moved.pre_rotate(mark.angle.into()));
                    context.set_paint(color(mark.rgb));
                    context.fill_path(&star);
                    context.set_paint(WHITE);
                    context.stroke_path(&star);
                }
                Drawing::Sprites => {
                    context.set_transform(moved.pre_rotate(mark.angle.into()).pre_translate(-frame.center().to_vec2()));
                    context.set_paint(sprite.clone());
                    context.fill_rect(&frame);
                }
            }
        }
        context.flush();
        context.render(&mut pixmap, &mut resources);
    });
    Ok(Outcome { milliseconds, quality: likeness(pixmap.data_as_u8_slice(), reference) })
}

pub fn tiny_skia(drawing: Drawing, reference: &[u8]) -> Result<Outcome> {
    use tiny_skia::{Color, FillRule, FilterQuality, Paint, PathBuilder, Pixmap, PixmapPaint, Stroke, Transform};

    let mut pixmap = Pixmap::new(WIDTH as u32, HEIGHT as u32).ok_or("the stage is empty")?;
    let color = |[r, g, b]: [u8; 3]| Color::from_rgba8(r, g, b, 255);
    let paint = |rgb| Paint { shader: tiny_skia::Shader::SolidColor(color(rgb)), ..Paint::default() };
    let disc = PathBuilder::from_circle(0.0, 0.0, Drawing::DISC_RADIUS).ok_or("the disc is empty")?;
    let ([first, rest @ ..], mut star) = (Drawing::outline(), PathBuilder::new());
    star.move_to(first.x, first.y);
    rest.iter().for_each(|corner| star.line_to(corner.x, corner.y));
    star.close();
    let star = star.finish().ok_or("the star is empty")?;
    let stroke = Stroke { width: Drawing::STROKE_WIDTH, ..Stroke::default() };
    let sprite = Pixmap::decode_png(Drawing::SPRITE)?;
    let smooth = PixmapPaint { quality: FilterQuality::Bilinear, ..PixmapPaint::default() };

    let milliseconds = milliseconds_a_frame(drawing, |marks| {
        pixmap.fill(color(Drawing::BACKGROUND));
        for mark in marks {
            let moved = Transform::from_translate(mark.x, mark.y);
            let turned = || moved.pre_rotate(mark.angle.to_degrees());
            match drawing {
                Drawing::Discs => pixmap.fill_path(&disc, &paint(mark.rgb), FillRule::Winding, moved, None),
                Drawing::Stars => {
                    pixmap.fill_path(&star, &paint(mark.rgb), FillRule::Winding, turned(), None);
                    pixmap.stroke_path(&star, &paint([255; 3]), &stroke, turned(), None);
                }
                Drawing::Sprites => {
                    let [x, y] = [sprite.width(), sprite.height()].map(|side| side as i32 / -2);
                    pixmap.draw_pixmap(x, y, sprite.as_ref(), &smooth, turned(), None);
                }
            }
        }
    });
    Ok(Outcome { milliseconds, quality: likeness(pixmap.data(), reference) })
}
