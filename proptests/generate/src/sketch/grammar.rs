//! Reads a grammar.

use std::collections::BTreeMap;

#[derive(Clone)]
pub struct Rule {
    widths: &'static str,
    needs: Vec<&'static str>,
    pub weight: u32,
    pub is_leaf: bool,
    pub text: String,
}

#[derive(Default)]
pub struct Grammar {
    rules: BTreeMap<&'static str, Vec<Rule>>,
    /// In the order of their first rules.
    symbols: Vec<&'static str>,
}

impl Rule {
    pub fn fits(&self, width: u32, traits: &[&str]) -> bool {
        let holds = |need: &str| {
            need.strip_prefix('!')
                .map_or(traits.contains(&need), |lacked| !traits.contains(&lacked))
        };
        self.widths.contains(char::from(b'0' + width as u8))
            && self.needs.iter().all(|either| either.split('/').any(holds))
    }
}

impl Grammar {
    pub fn new(text: &'static str) -> Self {
        let mut rules: Vec<(&str, Rule)> = Vec::new();
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
            if let (Some(more), Some((_, last))) = (line.strip_prefix("  "), rules.last_mut()) {
                last.text += &format!("{}{more}", if last.text.is_empty() { "" } else { "\n" });
            } else if let Some((head, text)) = line.split_once(':') {
                let mut words = head.split(' ');
                let (symbols, mut rule) = (
                    words.next().unwrap_or_default(),
                    Rule {
                        widths: "1234",
                        needs: Vec::new(),
                        weight: 1,
                        is_leaf: false,
                        text: text.trim().into(),
                    },
                );
                for word in words {
                    match word.strip_prefix('x').and_then(|weight| weight.parse().ok()) {
                        Some(weight) => rule.weight = weight,
                        None if word.parse::<u32>().is_ok() => rule.widths = word,
                        None if word == "leaf" => rule.is_leaf = true,
                        None => rule.needs.push(word),
                    }
                }
                rules.push((symbols, rule));
            }
        }
        let mut grammar = Self::default();
        for (symbol, rule) in rules
            .iter()
            .flat_map(|(symbols, rule)| symbols.split(',').map(move |symbol| (symbol, rule)))
        {
            grammar.symbols.extend((!grammar.rules.contains_key(symbol)).then_some(symbol));
            grammar.rules.entry(symbol).or_default().push(rule.clone());
        }
        grammar
    }

    pub fn rules(&self, symbol: &str) -> &[Rule] {
        self.rules.get(symbol).map_or(&[], Vec::as_slice)
    }

    /// The symbols `kind.name`, each with its name.
    pub fn declared(
        &self,
        kind: &str,
    ) -> impl DoubleEndedIterator<Item = (&'static str, &'static str)> {
        self.symbols.iter().filter_map(move |&symbol| {
            Some((symbol, symbol.strip_prefix(kind)?.strip_prefix('.')?))
        })
    }
}

/// The name and the width that a text starts with, and between them their length. A name is a capital, and then
/// small letters unless that is just the `m` of a width.
pub fn hole(text: &str, [own, second]: [u32; 2]) -> (&str, usize, u32) {
    let end =
        1 + text[1..].find(|letter: char| !letter.is_ascii_lowercase()).unwrap_or(text.len() - 1);
    match (&text[1..end], text[end..].chars().next().and_then(|digit| digit.to_digit(10))) {
        ("m", _) => (&text[..1], 2, second),
        (_, Some(width)) => (&text[..end], end + 1, width),
        _ => (&text[..end], end, own),
    }
}

/// The choices up to a closing bracket, and their length with it.
pub fn choices(text: &str) -> (Vec<&str>, usize) {
    let (mut all, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, letter) in text.char_indices() {
        match letter {
            '[' => depth += 1,
            ']' if depth > 0 => depth -= 1,
            ']' | '|' if depth == 0 => {
                all.push(text[start..at].trim());
                start = at + 1;
                if letter == ']' {
                    break;
                }
            }
            _ => {}
        }
    }
    (all, start)
}

pub fn has_word(text: &str, word: &str) -> bool {
    let is_letter = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    })
}
