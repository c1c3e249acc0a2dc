//! The sections that both dialects are made of.

use crate::words::Words;
use crate::{Outcome, Stop};

/// A line in brackets, and the lines up to the next one.
pub struct Section<'a> {
    /// What is between the brackets.
    pub title: &'a str,
    /// The number of the title's line.
    pub line: usize,
    lines: Vec<&'a str>,
}

/// The sections of a file. A title starts in the first column. What precedes the first is a comment.
pub fn sections(text: &str) -> Vec<Section<'_>> {
    let mut sections = Vec::<Section>::new();
    for (line, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        if let Some(rest) = text.strip_prefix('[') {
            let title = rest.split_once(']').map_or(rest, |(title, _)| title).trim();
            sections.push(Section { title, line, lines: Vec::new() });
        } else if let Some(section) = sections.last_mut() {
            section.lines.push(text);
        }
    }
    sections
}

impl<'a> Section<'a> {
    /// Its lines, as they are.
    pub fn lines(&self) -> &[&'a str] {
        &self.lines
    }

    /// Its text.
    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [line, "\n"]).collect()
    }

    /// Each line that holds more than a comment, with its number.
    pub fn commands(&self) -> impl Iterator<Item = Command<'a>> {
        let commands = (self.line + 1..).zip(&self.lines).map(|(line, text)| Command {
            line,
            text: text.split(['#', '%']).next().unwrap_or_default().trim(),
        });
        commands.filter(|command| !command.text.is_empty())
    }
}

/// One line of a section that is not a shader.
#[derive(Clone, Copy)]
pub struct Command<'a> {
    pub line: usize,
    pub text: &'a str,
}

impl<'a> Command<'a> {
    /// Calls `run` on its words, and names the line in what that says against it.
    pub fn run<T>(self, run: impl FnOnce(&mut Words<'a>) -> Outcome<T>) -> Outcome<T> {
        let Command { line, text } = self;
        run(&mut Words::new(text)).map_err(|stop| match stop {
            Stop::Fail(reason) => Stop::Fail(format!("line {line}: {text:.200}\n{reason}")),
            Stop::Skip(reason) => Stop::Skip(format!("line {line}: {reason}")),
        })
    }
}
