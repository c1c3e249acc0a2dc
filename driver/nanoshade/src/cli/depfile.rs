//! Rules in the syntax that Make, Ninja and CMake read, which say what an output was made from.

use super::messages::{Failed, error};
use std::collections::HashSet;
use std::path::Path;

/// `target: sources`. The target is written as it is given.
pub fn rule<'a>(
    target: &str,
    sources: impl IntoIterator<Item = &'a Path>,
) -> Result<String, Failed> {
    let mut seen = HashSet::new();
    let words = sources
        .into_iter()
        .filter(|&path| seen.insert(path))
        .map(|path| Ok(format!(" {}", word(path)?)));
    Ok(format!("{target}:{}\n", words.collect::<Result<String, Failed>>()?))
}

/// A path as one word of a rule.
pub fn word(path: &Path) -> Result<String, Failed> {
    // Make reads these as syntax, and Ninja understands no escape for them.
    let is_unnameable = |letter: char| letter.is_control() || matches!(letter, '=' | ';' | '|');
    let text = path.to_str().filter(|text| !text.contains(is_unnameable));
    let text = text.ok_or_else(|| error(format!("a depfile cannot name the file {path:?}: a name must be text with no `=`, `;`, `|` or control character")))?;
    let (mut word, mut backslashes) = (String::new(), 0);
    for letter in text.chars() {
        match letter {
            ' ' => word += &"\\".repeat(backslashes + 1),
            '#' => word.push('\\'),
            ':' if !cfg!(windows) => word.push('\\'),
            '$' => word.push('$'),
            _ => {}
        }
        word.push(letter);
        backslashes = if letter == '\\' { backslashes + 1 } else { 0 };
    }
    Ok(word)
}
