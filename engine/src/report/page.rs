//! A report: one HTML file that loads nothing, and its pictures as files of their own.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Table;
use super::plot::Plot;
use super::tile::{self, Strip};

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
/// Tiles wider than this many pixels are shown large.
const SMALL_TILE: u32 = 200;

pub struct Page {
    title: String,
    parts: Vec<Part>,
}

enum Part {
    Heading(String),
    Note(String),
    /// Titles and SVG, side by side.
    Plots(Vec<(String, String)>),
    Sheet(String, Vec<Strip>),
    Table(Table),
}

impl Page {
    pub fn new(title: impl Into<String>, summary: impl Into<String>) -> Self {
        Self { title: title.into(), parts: vec![Part::Note(summary.into())] }
    }

    pub fn html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (self.title) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body { h1 { (self.title) } @for part in &self.parts { (part.markup()) } }
            }
        };
        page.into_string()
    }

    /// Each plot as SVG and each sheet as PNG, with a file name.
    pub fn pictures(&self) -> Vec<(String, Vec<u8>)> {
        let files = |part: &Part| match part {
            Part::Plots(plots) => {
                plots.iter().map(|(title, svg)| (file_name(title, "svg"), svg.clone().into())).collect()
            }
            Part::Sheet(name, strips) => vec![(file_name(name, "png"), tile::png(&tile::montage(strips)))],
            _ => Vec::new(),
        };
        self.parts.iter().flat_map(files).collect()
    }

    pub(super) fn section(&mut self, heading: impl Into<String>, note: impl Into<String>) -> &mut Self {
        self.with(Part::Heading(heading.into())).with(Part::Note(note.into()))
    }

    pub(super) fn plots(&mut self, plots: impl IntoIterator<Item = Plot>) -> &mut Self {
        self.with(Part::Plots(plots.into_iter().map(|plot| (plot.title.clone(), plot.to_svg())).collect()))
    }

    pub(super) fn sheet(&mut self, name: &str, strips: impl IntoIterator<Item = Strip>) -> &mut Self {
        let strips: Vec<_> = strips.into_iter().filter(|strip| !strip.tiles.is_empty()).collect();
        if strips.is_empty() { self } else { self.with(Part::Sheet(name.into(), strips)) }
    }

    pub(super) fn table(&mut self, table: Table) -> &mut Self {
        self.with(Part::Table(table))
    }

    fn with(&mut self, part: Part) -> &mut Self {
        self.parts.push(part);
        self
    }
}

impl Part {
    fn markup(&self) -> Markup {
        html! {
            @match self {
                Self::Heading(text) => h2 { (text) },
                Self::Note(text) => p { (text) },
                Self::Table(table) => (table),
                Self::Plots(plots) => .plots {
                    @for (title, svg) in plots { img alt=(title) src=(data_uri("svg+xml", svg.as_bytes())); }
                },
                Self::Sheet(name, strips) => .sheet { @for strip in strips { (strip_markup(name, strip)) } },
            }
        }
    }
}

fn strip_markup(name: &str, strip: &Strip) -> Markup {
    html! {
        div {
            @if !strip.label.is_empty() { h3 { (strip.label) } }
            .strip {
                @for tile in &strip.tiles {
                    figure.large[tile.image.width() > SMALL_TILE] {
                        img alt={ (name) ": " (tile.caption) } src=(data_uri("png", &tile::png(&tile.image)));
                        figcaption { (tile.caption) }
                    }
                }
            }
        }
    }
}

fn data_uri(kind: &str, bytes: &[u8]) -> String {
    format!("data:image/{kind};base64,{}", base64_simd::STANDARD.encode_to_string(bytes))
}

fn file_name(title: &str, extension: &str) -> String {
    let words: Vec<_> = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!("{}.{extension}", words.join("-").to_lowercase())
}
