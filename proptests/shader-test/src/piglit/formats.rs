//! OpenGL's internal formats.

use crate::Outcome;
use crate::words::Words;
use nanoshade_vulkan::{Format, Numbers};

pub const RGBA8: Format = Format::new(4, 8, Numbers::Unorm);

/// Reads one of OpenGL's internal formats. A format with no alpha gets one, which samplers do not see.
pub fn format(words: &mut Words) -> Outcome<(Format, bool)> {
    let word = words.word()?;
    let name = word.trim_start_matches("GL_").trim_start_matches("COMPRESSED_");
    let parse = || {
        let (channels, rest) =
            name.split_at(name.find(|letter| !"RGBA".contains(letter)).unwrap_or(name.len()));
        let (width, suffix) =
            rest.split_at(rest.find(|digit: char| !digit.is_ascii_digit()).unwrap_or(rest.len()));
        let numbers = [
            ("", Numbers::Unorm),
            ("_SNORM", Numbers::Snorm),
            ("F", Numbers::Float),
            ("I", Numbers::Sint),
            ("UI", Numbers::Uint),
        ];
        let (_, numbers) = numbers.into_iter().find(|(known, _)| *known == suffix)?;
        let width = if width.is_empty() {
            8
        } else {
            width.parse().ok().filter(|width| [8, 16, 32].contains(width))?
        };
        let count = ["R", "RG", "RGB", "RGBA"].iter().position(|known| *known == channels)? + 1;
        Some((Format::new(if count == 3 { 4 } else { count }, width, numbers), count != 3))
    };
    let found = match name {
        "RED" => Some((Format::new(1, 8, Numbers::Unorm), true)),
        "R11F_G11F_B10F" => Some((Format { bits: [11, 11, 10, 0], numbers: Numbers::Float }, true)),
        "RGB10_A2" => Some((Format { bits: [10, 10, 10, 2], numbers: Numbers::Unorm }, true)),
        "RGB10_A2UI" => Some((Format { bits: [10, 10, 10, 2], numbers: Numbers::Uint }, true)),
        _ if name.starts_with("DEPTH_COMPONENT") => Some((Format::DEPTH, true)),
        _ => parse(),
    };
    Ok(found.ok_or_else(|| format!("unknown format `{word}`"))?)
}
