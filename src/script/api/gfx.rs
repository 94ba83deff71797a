//! `gfx`: records drawing commands. What the top level draws stays for good; all else lasts one tick.

use super::Owner::Library;
use super::args::within_reach;
use super::{Args, api};
use crate::files::text::readable;
use crate::frame::font::{Face, Font};
use crate::frame::{Image, Ink, Sketch, Text};
use crate::geometry::{Bounds, Pose};
use crate::limits;
use crate::picture::Color;
use crate::scene::field::{FURTHEST, Type};
use crate::scene::{Dimension, Field, Kind, Props, Sheet, Value as Typed};
use crate::script::convert::{self, refusal};
use crate::script::host::Answer;
use crate::spelling::grouped;
use crate::view::{Depth, blend_of, flipped};
use glam::DVec2;
use mlua::{MultiValue, Value};
use std::sync::Arc;

/// This many points of a path, or letters of a text, weigh as much as a command.
const PARTS_A_COMMAND: usize = 4;

api! {
    Library("gfx"), "circle" ("x: number, y: number, radius: number, style?: Style"), "A circle round `x, y`.", Nothing(circle);
    Library("gfx"), "rect" ("x: number, y: number, width: number, height: number, style?: Style"),
        "A rectangle with its top left at `x, y`.", Nothing(rect);
    Library("gfx"), "line" ("x1: number, y1: number, x2: number, y2: number, style?: Style"), "A line with round ends.",
        Nothing(|args| line(args, Sketch::line));
    Library("gfx"), "arrow" ("x1: number, y1: number, x2: number, y2: number, style?: Style"), "An arrow to the second point.",
        Nothing(|args| line(args, Sketch::arrow));
    Library("gfx"), "path" ("points: Point[], style?: Style"), "An open line through the points.", Nothing(|args| path(args, false));
    Library("gfx"), "polygon" ("points: Point[], style?: Style"), "A closed shape.", Nothing(|args| path(args, true));
    Library("gfx"), "text" ("text: string|number, x: number, y: number, style?: Style"), "Text with its top at `y`.", Nothing(text);
    Library("gfx"), "measure" ("text: string|number, style?: Style") -> "number, number", "The width and the height that a text would have.",
        Many(measure);
    Library("gfx"), "image" ("path: string, x: number, y: number, style?: Style"), "A picture with its top left at `x, y`.",
        Nothing(image);
}

// The keys of a style that only some things have a use for.
const OF_INK: &[Field] = &[Field::Color, Field::Stroke, Field::StrokeWidth];
const OF_TEXT: &[Field] = &[Field::Size, Field::Font, Field::Wrap];
const OF_PICTURES: &[Field] = &[Field::Cell, Field::Frame, Field::Animation, Field::Flip, Field::Pixelated];
const NOT_OF_SHAPES: &[&[Field]] = &[OF_TEXT, OF_PICTURES, &[Field::Align]];

struct Style {
    props: Props,
    /// Each with the style's alpha. `None` if it was not given.
    color: Option<Color>,
    stroke: Option<Color>,
    /// The colour of something that is given none.
    plain: Color,
    alpha: f64,
    /// The pixels in one unit of the coordinates that go with it.
    unit: f64,
}

impl Style {
    /// It warns of a key that is among the `unused`.
    fn take(args: &mut Args, unused: &[&[Field]]) -> Answer<Self> {
        let value = args.next();
        let is_color = value.is_string()
            || value.as_table().is_some_and(|table| table.raw_len() > 0 || convert::color(&value).is_some());
        let (props, color) = match &value {
            _ if is_color => (
                Props::default(),
                Some(convert::color(&value).ok_or_else(|| refusal(&args.label("style"), Type::Color, &value))?),
            ),
            Value::Nil | Value::Table(_) => {
                let props = args.call.keys(Kind::Style, &value)?.props;
                let color = props.get(Field::Color).and_then(Typed::color);
                (props, color)
            }
            other => return Err(args.refuse("style", "a colour or a table", other)),
        };
        let is_given = |field: &&Field| props.get(**field).is_some() || (**field == Field::Color && color.is_some());
        for field in unused.iter().copied().flatten().filter(is_given) {
            let advice = if *field == Field::Color { "; to colour a picture, give tint" } else { "" };
            args.warn(&format!("{} has no effect on {}{advice}", field.name(), args.entry.title()));
        }
        let (alpha, stroke) = (
            props.number(Field::Alpha).unwrap_or(1.0).clamp(0.0, 1.0),
            props.get(Field::Stroke).and_then(Typed::color),
        );
        let plain =
            if color.is_none() && args.call.scene().background().is_light() { Color::BLACK } else { Color::WHITE };
        let [color, stroke] = [color, stroke].map(|color| color.map(|color| color.faded(alpha)));
        let is_on_screen = props.get(Field::Screen).is_some_and(Typed::is_true);
        let unit = if is_on_screen { 1.0 } else { args.call.units().of(Dimension::Length) };
        Ok(Self { props, color, stroke, plain: plain.faded(alpha), alpha, unit })
    }

    fn number(&self, field: Field) -> f64 {
        self.props.number(field).or_else(|| Kind::Style.field(field)?.unset.value().number()).unwrap_or_default()
    }

    fn scale(&self) -> DVec2 {
        let scale = self.props.get(Field::Scale).and_then(|scale| scale.vector().or(scale.number().map(DVec2::splat)));
        scale.unwrap_or(DVec2::ONE).clamp(DVec2::splat(-1e6), DVec2::splat(1e6))
    }

    /// The share of the width that lies left of `x`.
    fn align(&self) -> f64 {
        match self.props.get(Field::Align).and_then(Typed::as_text).map(|word| &**word) {
            Some(b"center") => 0.5,
            Some(b"right") => 1.0,
            _ => 0.0,
        }
    }

    fn ink(&self) -> Ink {
        let stroke = self.stroke.unwrap_or(Color::NONE);
        let fill = self.color.unwrap_or(if stroke.is_visible() { Color::NONE } else { self.plain });
        Ink { fill, stroke, width: self.number(Field::StrokeWidth) as f32 }
    }

    fn line_color(&self) -> Color {
        self.color.filter(|color| color.is_visible()).or(self.stroke).or(self.color).unwrap_or(self.plain)
    }

    fn in_pixels(&self, point: DVec2) -> DVec2 {
        within_reach(point * self.unit)
    }

    /// Brings points into pixels, and scales and turns them about their middle.
    fn transform(&self, points: &mut [DVec2]) {
        points.iter_mut().for_each(|point| *point = self.in_pixels(*point));
        let (scale, angle) = (self.scale(), self.number(Field::Angle));
        if scale != DVec2::ONE || angle != 0.0 {
            let pose = Pose::new(Bounds::around(points.iter().copied()).centre(), angle);
            points.iter_mut().for_each(|point| *point = within_reach(pose.place((*point - pose.pos) * scale)));
        }
    }

    fn font(&self, args: &Args) -> Answer<Font> {
        let Some(path) = self.props.get(Field::Font).and_then(Typed::as_text).map(|path| readable(path)) else {
            return Ok(Face::Sans.font().clone());
        };
        let (files, fonts) = (&args.call.host.files, &mut args.call.host.notes.borrow_mut().fonts);
        if let Some(font) = fonts.get(&*path) {
            return Ok(font.clone());
        }
        let font = Font::new(files.asset(&path)?).map_err(|why| format!("can't load '{path}': {why}"))?;
        Ok(fonts.entry(path.into_owned()).or_insert(font).clone())
    }

    /// A text at 0, 0, broken into its lines.
    fn set(&self, args: &Args, text: String) -> Answer<Text> {
        let (font, size) = (self.font(args)?, (self.number(Field::Size) * self.scale().abs().max_element()).min(1e6));
        let text = self
            .props
            .number(Field::Wrap)
            .map(|room| font.wrap(&text, room * self.unit / size).join("\n"))
            .unwrap_or(text);
        let (pose, ink) = (
            Pose::new(DVec2::ZERO, self.number(Field::Angle)),
            Ink { fill: self.color.unwrap_or(self.plain), ..self.ink() },
        );
        Ok(Text { text, pose, size, align: self.align(), font, ink })
    }

    fn record(&self, args: &Args, parts: usize, draw: impl FnOnce(&mut Sketch)) -> Answer<()> {
        let [behind, screen] =
            [Field::Behind, Field::Screen].map(|field| self.props.get(field).is_some_and(Typed::is_true));
        let depth = match (self.props.get(Field::Canvas).and_then(Typed::object), self.props.number(Field::Layer)) {
            (Some(canvas), _) => Depth::Canvas(canvas),
            _ if behind => Depth::Behind,
            (_, layer) => layer.map_or(Depth::InFront, |layer| Depth::Layer(layer as f32)),
        };
        let tint =
            self.props.get(Field::Tint).and_then(Typed::color).filter(|it| *it != Color::NONE).unwrap_or(Color::WHITE);
        let drawing = &mut args.call.host.drawing.borrow_mut();
        drawing.sketch(depth, screen, (parts / PARTS_A_COMMAND).max(1))?.grouped(
            tint,
            blend_of(self.props.get(Field::Blend)),
            draw,
        );
        Ok(())
    }
}

fn circle(args: &mut Args) -> Answer<()> {
    let (centre, radius, style) = (args.point("x, y")?, args.number("radius")?, Style::take(args, NOT_OF_SHAPES)?);
    let (centre, radius) = (
        style.in_pixels(centre),
        (radius.min(FURTHEST) * style.unit * style.scale().abs().max_element()).min(FURTHEST),
    );
    // A spark that shrinks past nothing is simply gone.
    if radius > 0.0 { style.record(args, 1, |sketch| sketch.disc(centre, radius, style.ink())) } else { Ok(()) }
}

fn rect(args: &mut Args) -> Answer<()> {
    let (corner, size, style) = (args.point("x, y")?, args.point("width, height")?, Style::take(args, NOT_OF_SHAPES)?);
    let mut corners = Bounds { min: corner, max: corner + size }.corners();
    style.transform(&mut corners);
    style.record(args, 4, |sketch| sketch.polygon(corners, style.ink()))
}

fn line(args: &mut Args, draw: fn(&mut Sketch, DVec2, DVec2, Color, f64)) -> Answer<()> {
    let (mut ends, style) = ([args.point("x1, y1")?, args.point("x2, y2")?], Style::take(args, NOT_OF_SHAPES)?);
    style.transform(&mut ends);
    style.record(args, 2, |sketch| draw(sketch, ends[0], ends[1], style.line_color(), style.number(Field::StrokeWidth)))
}

fn path(args: &mut Args, closed: bool) -> Answer<()> {
    let points = convert::points(&args.next(), limits::COMMANDS * PARTS_A_COMMAND);
    let points = points.map_err(|why| format!("{} takes {}, {why}", args.label("points"), Type::Points.describe()))?;
    let (mut points, style): (Vec<_>, _) =
        (points.into_iter().map(within_reach).collect(), Style::take(args, NOT_OF_SHAPES)?);
    if points.len() < 2 {
        return Ok(());
    }
    style.transform(&mut points);
    style.record(args, points.len(), |sketch| match closed {
        true => sketch.polygon(points, style.ink()),
        false => sketch.path(points, style.line_color(), style.number(Field::StrokeWidth)),
    })
}

fn words(args: &mut Args) -> Answer<String> {
    Ok(match args.next() {
        Value::String(text) if text.as_bytes().len() > limits::COMMANDS * PARTS_A_COMMAND => {
            return Err(format!(
                "that text is past the limit of {} drawing commands in a tick",
                grouped(limits::COMMANDS)
            )
            .into());
        }
        Value::String(text) => readable(&text.as_bytes()).into_owned(),
        number @ (Value::Integer(_) | Value::Number(_)) => {
            args.call.lua.coerce_string(number)?.map(|text| text.to_string_lossy()).unwrap_or_default()
        }
        other @ (Value::Boolean(_) | Value::UserData(_)) => other.to_string()?,
        other => return Err(args.refuse("text", "a string or a number", &other)),
    })
}

fn text(args: &mut Args) -> Answer<()> {
    let (words, at, style) = (words(args)?, args.point("x, y")?, Style::take(args, &[OF_PICTURES])?);
    let mut text = style.set(args, words)?;
    text.pose.pos = style.in_pixels(at);
    style.record(args, text.text.len(), |sketch| sketch.text(text))
}

fn measure(args: &mut Args) -> Answer<MultiValue> {
    let (words, style) = (words(args)?, Style::take(args, &[OF_PICTURES])?);
    let text = style.set(args, words)?;
    Ok((text.font.measure(&text.text) * text.size / style.unit).to_array().map(Value::Number).into_iter().collect())
}

fn image(args: &mut Args) -> Answer<()> {
    let (host, path) = (args.call.host, readable(&args.text("path")?).into_owned());
    let known = host.notes.borrow().pictures.get(&path).cloned();
    let picture = known.map_or_else(|| host.files.picture(&path), Ok)?;
    host.notes.borrow_mut().pictures.entry(path.clone()).or_insert_with(|| picture.clone());
    let (at, style) = (args.point("x, y")?, Style::take(args, &[OF_INK, OF_TEXT])?);
    let (at, given, named) = (
        style.in_pixels(at),
        |field| style.props.get(field),
        Typed::Picture(Arc::new((path.as_bytes().into(), picture))),
    );
    let sheet = Sheet::new(&named, given(Field::Cell))?.ok_or("it is no picture")?;
    let picture = sheet.frame(sheet.shown(given(Field::Frame), given(Field::Animation), args.call.scene().age())?);
    let half = DVec2::new(picture.width as f64, picture.height as f64) * style.scale() / 2.0;
    let centre = if style.align() == 0.5 { at } else { at + half.abs() * DVec2::new(1.0 - 2.0 * style.align(), 1.0) };
    let (pose, area) = (Pose::new(centre, style.number(Field::Angle)), Bounds { min: -half, max: half });
    let (alpha, is_crisp) = (style.alpha as f32, args.call.scene().is_pixelated(given(Field::Pixelated)));
    let image = Image { alpha, is_crisp, ..Image::new(picture, pose, flipped(area, given(Field::Flip))) };
    style.record(args, 8, |sketch| sketch.image(image))
}
