use super::*;
use crate::files::text::lua_source;
use crate::geometry::Generator;

fn only_call(text: &[u8], name: &str, line: usize) -> Call {
    let calls = Document::new(text.into()).calls(name, Some(line));
    assert_eq!(calls.len(), 1, "{}", String::from_utf8_lossy(text));
    calls[0].clone().unwrap_or_else(|| panic!("can't read {}", String::from_utf8_lossy(text)))
}

#[test]
fn an_absent_key_is_added_in_the_style_of_the_others() {
    for (before, after) in [
        ("Box {}", "Box { x = 5 }"),
        ("Box { }", "Box { x = 5 }"),
        ("Box()", "Box({ x = 5 })"),
        ("Box{y=1}", "Box{y=1, x=5}"),
        ("Box({ y = t[1] })", "Box({ y = t[1], x = 5 })"),
        ("Box { y = 1; }", "Box { y = 1; x = 5; }"),
        ("Box {\n  y = 1, -- high\n}", "Box {\n  y = 1, x = 5, -- high\n}"),
        ("Box {\n  y = 1 -- high\n}", "Box {\n  y = 1, x = 5 -- high\n}"),
    ] {
        let rewritten = only_call(before.as_bytes(), "Box", 1).rewritten(&[Change::Add("x", "5".into())]);
        assert_eq!(String::from_utf8_lossy(&rewritten), after);
    }
}

#[test]
fn only_a_plain_number_is_a_literal() {
    let call =
        only_call(b"Box { a = -2.5, b = 0x10, c = 1 + 2, d = - --[[c]] 3, e = (4), f = 'x', a2 = t[1] }", "Box", 1);
    let numbers = ["a", "b", "c", "d", "e", "f"].map(|key| call.get(key).unwrap().number());
    assert_eq!(numbers, [Some(-2.5), Some(16.0), None, None, None, None]);
    assert_eq!(["c", "a2"].map(|key| call.quote(call.get(key).unwrap())), ["1 + 2", "t[1]"]);
    assert!(!only_call(b"Box(keys)", "Box", 1).has_table());
}

#[test]
fn calls_come_in_the_order_in_which_they_run() {
    let text =
        b"-- Box { x = 0 }\nBox { x = 1, ignore = Box { x = 2 } } t.Box { x = 3 } s = 'Box { x = 4 }' Box { x = 5 }";
    let calls = Document::new(text[..].into()).calls("Box", None);
    let xs: Vec<_> = calls.iter().map(|call| call.as_ref()?.get("x")?.number()).collect();
    assert_eq!(xs, [Some(2.0), Some(1.0), Some(5.0)]);
}

#[test]
fn a_call_that_would_overflow_the_parsers_stack_is_not_read() {
    let [sum, nest, functions] = [
        format!("Box {{ x = 1{} }}", " + 1".repeat(50_000)),
        format!("Box {{ x = {}1{} }}", "(".repeat(190), ")".repeat(190)),
        format!("Box {{ x = {}1{} }}", "function() return 1, ".repeat(90), " end".repeat(90)),
    ];
    for text in [sum, nest, functions] {
        assert!(matches!(Document::new(text.as_bytes().into()).calls("Box", None)[..], [None]));
    }
    let long = format!("Wall {{ points = {{ {} }} }}", "{1, -2}, ".repeat(2000));
    assert_eq!(only_call(long.as_bytes(), "Wall", 1).get("points").unwrap().points().unwrap().len(), 2000);
}

#[test]
fn words_in_comments_and_strings_are_told_from_code() {
    let text = b"-- \"old.png\" quit\nlocal a, b = 'it\\'s.png', [[sub\\x.png]] .. \"a\\\\b.png\"";
    assert_eq!(Vec::from_iter(strings_in(text)), ["a\\b.png", "it's.png", "sub\\x.png"]);
    assert!(!mentions(text, "quit") && !mentions(b"quite = 1", "quit") && mentions(b"if a then quit() end", "quit"));
    assert_eq!(code_of("x != [[a && b]] .. 'é' “y” --[[ ? ]] z -- !"), "x !=  ..  “y”  z ");
    assert_eq!(unused_local_function("-- update\n  local  function update ()\nend", "update"), Some(2));
    assert_eq!(unused_local_function("local function update() end\nupdate()", "update"), None);
}

struct Writer(Generator);

impl Writer {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.0.up_to(choices.len() as u64 - 1) as usize]
    }

    fn gap(&mut self) -> &'static str {
        self.pick(&["", "", " ", " ", "\t", "\n  ", " -- x = 9, é }\n", " --[[ Box { x = 8 } ]] ", "--[==[\n]] ü ]==]"])
    }

    fn number(&mut self) -> &'static str {
        self.pick(&["1", "250", "-3", "- 4", "0.5", ".25", "7.", "1e2", "-2E-1", "0xA"])
    }

    /// A script with a marker for the literal that is to change, `\u{1}`, or for where a key is to be added, `\u{2}`.
    fn script(&mut self, has_key: bool) -> String {
        let decoys = [
            "",
            "local s = \"Box { x = 1 } 日本語 \\\" 😀\"\n",
            "--[[\nBox { x = 2 }\n]]\n",
            "local t <const> = { Box = 7 // 2 | 1 }\n",
            "local u = 'a\\\nb' do goto on ::on:: end\n",
            "Box { x = 3 }\n",
        ];
        let others =
            ["name = 'x = 1'", "data = { x = 5, f = function(a, b) return a, b end }", "[\"y\"] = 2 * 3", "vx = -1"];
        let mut entries: Vec<_> = others.into_iter().filter(|_| self.0.up_to(1) == 0).map(str::to_owned).collect();
        if has_key {
            let value = self.pick(&[
                "x =\u{1}",
                "['x']=\u{1}",
                "pos = {\u{1}, 2}",
                "pos = vec(\u{1},2)",
                "pos = {y=2;x=\u{1}}",
            ]);
            let value = value.replace('\u{1}', &format!("{}\u{1}{}", self.gap(), self.gap()));
            entries.insert(self.0.up_to(entries.len() as u64) as usize, value);
        }
        let mut table = String::from("{");
        for (index, entry) in entries.iter().enumerate() {
            let end = if index + 1 < entries.len() { self.pick(&[",", ";"]) } else { self.pick(&[",", ";", ""]) };
            table += &format!("{}{entry}{end}", self.gap());
        }
        table += &format!("{}{}}}", if has_key { "" } else { "\u{2}" }, self.gap());
        let call = if self.0.up_to(2) == 0 { format!("({}{table}{})", self.gap(), self.gap()) } else { table };
        let (first, before, after) =
            (self.pick(&["", "", "#!/usr/bin/env carom\n"]), self.pick(&decoys), self.pick(&decoys));
        format!("{first}{before}{}Box{}\u{3}{call}\n{after}", self.pick(&["", "made = ", "  "]), self.gap())
    }
}

fn saved(text: &str, line_end: &str, encoding: u64) -> Vec<u8> {
    let text = text.replace('\n', line_end);
    let marked = format!("\u{feff}{text}");
    match encoding {
        0 => text.into_bytes(),
        1 => marked.into_bytes(),
        2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        3 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        4 => marked.chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect(),
        _ => text.chars().map(|letter| u8::try_from(letter).unwrap_or(0x80)).chain([0x1a]).collect(),
    }
}

/// The x of the `Box` on this line, as Lua itself reads the file.
fn x_by_lua(file: &[u8], line: usize) -> f64 {
    #[expect(clippy::disallowed_methods, reason = "no value of this state reaches the engine")]
    let lua = mlua::Lua::new();
    #[expect(clippy::disallowed_methods)]
    let running_line = lua.create_function(|lua, ()| Ok(lua.inspect_stack(2, |frame| frame.current_line()).flatten()));
    lua.globals().set("running_line", running_line.unwrap()).unwrap();
    let prelude = "function vec(x, y) return { x, y } end
        function Box(keys) if running_line() == LINE then found = keys.x or keys.pos.x or keys.pos[1] end end";
    lua.load(prelude.replace("LINE", &line.to_string())).exec().unwrap();
    lua.load(lua_source(file)).exec().unwrap();
    lua.globals().get("found").unwrap()
}

#[test]
fn a_rewritten_script_runs_with_the_new_value_and_keeps_every_other_byte() {
    for seed in 0..1500 {
        let (mut writer, has_key) = (Writer(Generator::new(seed)), seed % 3 > 0);
        let (script, old) = (writer.script(has_key), writer.number());
        let (new, line_end, encoding) =
            (writer.pick(&["12", "-0.75", "100000"]), writer.pick(&["\n", "\r\n", "\r", "\r\r\n"]), writer.0.up_to(5));
        let line = 1 + script.split('\u{3}').next().unwrap().matches('\n').count();
        let file = |number: &str, added: &str| {
            saved(&script.replace('\u{3}', "").replace('\u{1}', number).replace('\u{2}', added), line_end, encoding)
        };
        let call = only_call(&file(old, ""), "Box", line);
        let literal = call.get("x").or_else(|| Some(call.get("pos")?.vector()?[0]));
        let change = literal.map_or(Change::Add("x", new.into()), |old| Change::Replace(old.clone(), new.into()));
        let rewritten = call.rewritten(&[change]);

        assert_eq!(x_by_lua(&rewritten, line), new.parse::<f64>().unwrap(), "seed {seed}: {script}");
        if has_key {
            assert_eq!(literal.unwrap().number(), Some(x_by_lua(&file(old, ""), line)), "seed {seed}");
        }
        let ways = [[", ", ""], [" ", ""], [" ", " "], [" ", ","], [" ", ";"]];
        let mut ways =
            ways.iter().flat_map(|[before, after]| ["=", " = "].map(|it| format!("{before}x{it}{new}{after}")));
        assert!(ways.any(|added| *rewritten == file(new, &added)), "seed {seed}: {script}");
    }
}
