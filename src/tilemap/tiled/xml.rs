//! From Tiled's XML to the shape of its JSON.

use roxmltree::{Document, Node, ParsingOptions};
use serde_json::{Map, Value as Json, json};

/// The parser recurses for each element that is open.
const DEEPEST: i32 = 64;

pub fn to_json(text: &str) -> Result<Json, String> {
    let mut steps = text.split('<').skip(1).map(|tag| match tag.split('>').next().unwrap_or_default() {
        tag if tag.starts_with('/') => -1,
        tag => i32::from(!tag.starts_with(['!', '?']) && !tag.ends_with('/')),
    });
    if steps.try_fold(0, |depth, step| Some(0.max(depth + step)).filter(|depth| *depth <= DEEPEST)).is_none() {
        return Err(format!("its elements are nested more than {DEEPEST} deep"));
    }
    // Early versions of Tiled name a DTD.
    let options = ParsingOptions { allow_dtd: !text.contains("<!ENTITY"), ..ParsingOptions::default() };
    let document =
        Document::parse_with_options(text, options).map_err(|error| format!("its XML is damaged: {error}"))?;
    let mut root = element(document.root_element());
    root.insert("type".into(), document.root_element().tag_name().name().into());
    Ok(root.into())
}

fn elements<'a, 'b>(parent: Node<'a, 'b>, name: &str) -> impl Iterator<Item = Node<'a, 'b>> {
    parent.children().filter(move |child| child.has_tag_name(name))
}

fn content(node: Node) -> String {
    node.children().filter(Node::is_text).filter_map(|child| child.text()).collect()
}

fn element(node: Node) -> Map<String, Json> {
    let mut fields: Map<_, _> = node.attributes().map(|it| (it.name().to_owned(), it.value().into())).collect();
    if node.has_tag_name("property") || node.has_tag_name("item") {
        let text = Some(content(node)).filter(|_| !node.children().any(|child| child.is_element()));
        text.filter(|text| !text.is_empty())
            .into_iter()
            .for_each(|text| _ = fields.entry("value").or_insert(text.into()));
    }
    for child in node.children().filter(Node::is_element) {
        let mut add = |list: &str, item: Json| {
            fields.entry(list).or_insert(json!([])).as_array_mut().into_iter().for_each(|list| list.push(item.clone()))
        };
        match (node.tag_name().name(), child.tag_name().name()) {
            ("map" | "group", name @ ("layer" | "objectgroup" | "imagelayer" | "group")) => {
                let mut layer = element(child);
                layer.insert("type".into(), if name == "layer" { "tilelayer" } else { name }.into());
                add("layers", layer.into());
            }
            ("map", "tileset") => add("tilesets", element(child).into()),
            ("tileset", "tile") => add("tiles", element(child).into()),
            ("objectgroup", "object") => add("objects", element(child).into()),
            ("property" | "item", "item") => add("value", element(child).into()),
            (_, "properties") => elements(child, "property").for_each(|it| add("properties", element(it).into())),
            (_, "animation") => elements(child, "frame").for_each(|it| add("animation", element(it).into())),
            (_, "data") => fields.extend(data(child)),
            (_, "image") => fields.extend(image(child)),
            (_, name @ ("polygon" | "polyline")) => _ = fields.insert(name.into(), points(child)),
            (_, "text") => _ = fields.insert("text".into(), json!({ "text": content(child) })),
            (_, name @ ("ellipse" | "point" | "capsule")) => _ = fields.insert(name.into(), true.into()),
            (_, name @ ("tileset" | "object" | "objectgroup" | "tileoffset")) => {
                _ = fields.insert(name.into(), element(child).into())
            }
            _ => {}
        }
    }
    fields
}

fn data(node: Node) -> Map<String, Json> {
    let cells = |holder: Node| match node.attribute("encoding") {
        Some(_) => content(holder).into(),
        None => elements(holder, "tile").map(|tile| tile.attribute("gid").unwrap_or("0")).collect::<Json>(),
    };
    let attributes =
        |node: Node| node.attributes().map(|it| (it.name().to_owned(), it.value().into())).collect::<Map<_, _>>();
    let with_cells =
        |node: Node| attributes(node).into_iter().chain([("data".into(), cells(node))]).collect::<Map<_, _>>();
    match elements(node, "chunk").map(|chunk| Json::from(with_cells(chunk))).collect::<Vec<_>>() {
        chunks if chunks.is_empty() => with_cells(node),
        chunks => attributes(node).into_iter().chain([("chunks".into(), chunks.into())]).collect(),
    }
}

fn image(node: Node) -> impl Iterator<Item = (String, Json)> {
    let embedded = elements(node, "data").next().map(|_| "yes");
    let fields =
        [("image", node.attribute("source")), ("transparentcolor", node.attribute("trans")), ("embedded", embedded)];
    let sizes = [("imagewidth", node.attribute("width")), ("imageheight", node.attribute("height"))];
    fields.into_iter().chain(sizes).filter_map(|(key, value)| Some((key.to_owned(), value?.into())))
}

fn points(node: Node) -> Json {
    let point = |pair: &str| {
        let (x, y) = pair.split_once(',').unwrap_or((pair, ""));
        json!({ "x": x, "y": y })
    };
    node.attribute("points").unwrap_or_default().split_whitespace().map(point).collect()
}
