//! Finds fxc's bytecode in a folder, and the source and entry point that each came from.
//!
//! Bytecode is a whole file, or an array of bytes or words in a C header. Its source is in the same folder
//! or the one above. `a.hlsl`, `a.fx` or `a.ps_5_0.hlsl` is the source of `a.cso`, whose entry point is `main`,
//! and of `a_Entry.h`. Failing that, the name of the array or the file is an entry point that one source defines.

use crate::container::Container;
use std::io::Result;
use std::path::{Path, PathBuf};

pub struct Pair {
    pub name: String,
    pub source: PathBuf,
    pub entry: String,
    pub theirs: Container,
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// A file's name up to its first dot.
fn stem(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()?.split('.').next()).unwrap_or_default()
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|&wanted| own == wanted))
}

pub fn find(folder: &Path) -> Result<Vec<Pair>> {
    let (mut pairs, mut sources) = (Vec::new(), entries(folder)?);
    sources.extend(entries(&folder.join(".."))?);
    sources.retain(|path| has_extension(path, &["hlsl", "fx"]));
    for path in entries(folder)? {
        let found = if path.is_dir() {
            pairs.extend(find(&path)?);
            continue;
        } else if has_extension(&path, &["h", "inc"]) {
            arrays(&String::from_utf8_lossy(&std::fs::read(&path)?))
        } else if has_extension(&path, &["cso", "o", "dxbc"]) {
            vec![(String::new(), std::fs::read(&path)?)]
        } else {
            continue;
        };
        for (array, bytes) in found {
            let Some(theirs) = Container::new(bytes) else { continue };
            let Some((source, entry)) = origin(stem(&path), &array, &sources) else {
                println!("{}: no source is found", path.display());
                continue;
            };
            let name = format!("{}.{entry}", stem(source));
            pairs.push(Pair { name, source: source.clone(), entry, theirs });
        }
    }
    Ok(pairs)
}

/// Each array of a C header, with its name.
fn arrays(text: &str) -> Vec<(String, Vec<u8>)> {
    let array = |(at, _)| {
        let (before, after) = text.split_at(at);
        let mut words = before.split_whitespace().rev();
        let (name, is_words) = (words.next()?, matches!(words.next()?, "DWORD" | "uint32_t"));
        let list = after.split_once('{')?.1.split_once('}')?.0;
        let mut bytes = Vec::new();
        for item in list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            let number =
                item.strip_prefix("0x").map_or(item.parse(), |hex| u32::from_str_radix(hex, 16));
            bytes.extend(&number.ok()?.to_le_bytes()[..if is_words { 4 } else { 1 }]);
        }
        Some((name.into(), bytes))
    };
    text.match_indices("[] =").filter_map(array).collect()
}

fn origin<'a>(file: &str, array: &str, sources: &'a [PathBuf]) -> Option<(&'a PathBuf, String)> {
    let defines = |source: &Path, entry: &str| {
        let text = String::from_utf8_lossy(&std::fs::read(source).unwrap_or_default()).into_owned();
        let is_call = |(at, _)| text[at + entry.len() + 1..].trim_start().starts_with('(');
        !entry.is_empty()
            && text.replace('\n', " ").match_indices(&format!(" {entry}")).any(is_call)
    };
    let named = array.strip_prefix("g_").unwrap_or(array);
    let by_file = sources.iter().flat_map(|source| {
        let rest = file.strip_prefix(stem(source));
        let entries = match rest {
            Some("") => vec![named, "main"],
            _ => Vec::from_iter(rest.and_then(|rest| rest.strip_prefix('_'))),
        };
        entries.into_iter().map(move |entry| (source, entry))
    });
    let by_entry = sources.iter().flat_map(|source| [(source, named), (source, file)]);
    // The entry point may be in a file that the source includes.
    let namesake = || Some((sources.iter().find(|source| stem(source) == file)?, "main"));
    let found = by_file.chain(by_entry).find(|(source, entry)| defines(source, entry));
    let (source, entry) = found.or_else(namesake)?;
    Some((source, entry.into()))
}
