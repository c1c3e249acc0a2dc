//! Arguments that are read from a file, as `@FILE` asks.

use std::ffi::OsString;

/// How many files one command may read. It ends a file that names itself.
const MAX_FILES: usize = 100;

/// Replaces each `@FILE` with the words of that file, which may name more files.
pub fn expand(mut arguments: Vec<OsString>) -> Result<Vec<OsString>, String> {
    let (mut expanded, mut files) = (Vec::new(), 0);
    arguments.reverse();
    while let Some(argument) = arguments.pop() {
        let Some(path) = argument.to_str().and_then(|text| text.strip_prefix('@')) else {
            expanded.push(argument);
            continue;
        };
        files += 1;
        if files > MAX_FILES {
            return Err(format!(
                "more than {MAX_FILES} response files; does `{path}` name itself?"
            ));
        }
        let words = words(&read(path.as_ref())?).ok_or(format!("`{path}` has an open quote"))?;
        arguments.extend(words.into_iter().rev().map(OsString::from));
    }
    Ok(expanded)
}

/// The text of a file that holds flags or their values.
pub fn read(path: &std::path::Path) -> Result<String, String> {
    let file = crate::SourceFile::read(path);
    file.map(|file| file.text).map_err(|report| report.to_string().trim_end().into())
}

/// Splits at white space outside quotes. A backslash only escapes those two, so that paths of Windows stay whole.
pub fn words(text: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut letters = text.trim_start_matches('\u{feff}').chars().peekable();
    while let Some(letter) = letters.next() {
        let is_special = |next: &char| matches!(next, '"' | '\'' | ' ');
        match letter {
            '\\' => word.get_or_insert_default().push(letters.next_if(is_special).unwrap_or('\\')),
            _ if quote == Some(letter) => quote = None,
            '"' | '\'' if quote.is_none() => {
                quote = Some(letter);
                word.get_or_insert_default();
            }
            _ if letter.is_whitespace() && quote.is_none() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}
