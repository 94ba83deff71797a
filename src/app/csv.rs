//! `--csv`. A plot may first appear late, so rows wait in a temporary file until the header is known.

use super::output::Output;
use crate::files::text::readable;
use crate::scene::Text;
use crate::script::Plot;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, SeekFrom, Write};

pub struct Csv {
    output: Output,
    /// The names of the columns before those of the plots.
    leading: Vec<String>,
    names: Vec<Text>,
    /// Each row has the columns that were known when it was written.
    rows: io::Result<BufWriter<File>>,
}

impl Csv {
    pub fn new(output: Output, leading: Vec<String>) -> Self {
        let folder = output.place().and_then(|place| place.parent());
        let rows = folder.map_or_else(tempfile::tempfile, tempfile::tempfile_in).map(BufWriter::new);
        Self { output, leading, names: Vec::new(), rows }
    }

    pub fn output(&self) -> &Output {
        &self.output
    }

    pub fn has_failed(&self) -> bool {
        self.rows.is_err()
    }

    fn attempt(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
        if let Ok(Err(error)) = self.rows.as_mut().map(write) {
            self.rows = Err(error);
        }
    }

    /// The `leading` cells are numbers.
    pub fn add(&mut self, leading: Vec<String>, plots: &[Plot]) {
        let mut cells = vec![String::new(); self.names.len()];
        for Plot { name, value, .. } in plots {
            let column = self.names.iter().position(|known| known == name).unwrap_or_else(|| {
                self.names.push(name.clone());
                cells.push(String::new());
                cells.len() - 1
            });
            cells[column] = cell(*value);
        }
        self.attempt(|rows| writeln!(rows, "{}", [leading, cells].concat().join(",")));
    }

    /// Drops the rows of ticks that were rewound.
    pub fn cut_after(&mut self, clock: u64) {
        self.attempt(|rows| {
            rows.rewind()?;
            let is_kept = |row: &String| row.split(',').next().and_then(|tick| tick.parse::<u64>().ok()) <= Some(clock);
            let kept = BufReader::new(rows.get_ref()).lines().map_while(Result::ok).take_while(is_kept);
            let length = kept.map(|row| row.len() as u64 + 1).sum();
            rows.get_ref().set_len(length)?;
            rows.seek(SeekFrom::Start(length)).map(drop)
        });
    }

    pub fn finish(mut self) -> Result<(), String> {
        let written = self.rows.and_then(|mut rows| {
            let mut out = BufWriter::new(&mut self.output);
            let names = self.leading.iter().map(|name| as_text(name));
            let header: Vec<_> = names.chain(self.names.iter().map(|name| as_text(&readable(name)))).collect();
            writeln!(out, "{}", header.join(","))?;
            rows.rewind()?;
            for row in BufReader::new(rows.get_ref()).lines() {
                let row = row?;
                writeln!(out, "{row}{}", ",".repeat(header.len() - 1 - row.matches(',').count()))?;
            }
            out.flush()
        });
        self.output.commit(written)
    }
}

pub fn cell(value: f64) -> String {
    let is_plain = value == 0.0 || (1e-9..1e16).contains(&value.abs());
    if is_plain { (value + 0.0).to_string() } else { format!("{value:e}") }
}

/// An apostrophe keeps a spreadsheet from taking the cell for a formula.
fn as_text(name: &str) -> String {
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']);
    let cell = if is_formula { format!("'{name}") } else { name.to_owned() };
    if cell.contains([',', '"', '\n', '\r', ';', '\t']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
}
