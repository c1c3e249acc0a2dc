//! Text as tokens, with its brackets matched.

/// A word, a number, a string, a comment or one other character.
pub struct Token {
    /// The white space before it.
    pub space: String,
    pub text: String,
    /// The bracket that matches it, if it is one.
    pub partner: Option<usize>,
}

pub struct Tokens(pub Vec<Token>);

impl Token {
    pub fn starts_line(&self) -> bool {
        self.space.contains(['\n', '\r'])
    }

    pub fn is_comment(&self) -> bool {
        self.text.starts_with("//") || self.text.starts_with("/*")
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(is_word_letter)
    }
}

pub fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl Tokens {
    pub fn of(mut text: &str) -> Self {
        let (mut tokens, mut open) = (Vec::<Token>::new(), Vec::<usize>::new());
        while let Some(start) = text.find(|letter: char| !letter.is_whitespace()) {
            let (space, rest) = text.split_at(start);
            let (token, rest) = rest.split_at(length(rest));
            let opener =
                |&at: &usize| ["()", "[]", "{}"].contains(&&*format!("{}{token}", tokens[at].text));
            let partner = open.last().copied().filter(opener);
            if let Some(partner) = partner {
                open.pop();
                tokens[partner].partner = Some(tokens.len());
            } else if matches!(token, "(" | "[" | "{") {
                open.push(tokens.len());
            }
            tokens.push(Token { space: space.into(), text: token.into(), partner });
            text = rest;
        }
        Self(tokens)
    }

    /// The position after a token, or after its closing bracket.
    pub fn skip(&self, at: usize) -> usize {
        self.0[at].partner.map_or(at, |partner| partner.max(at)) + 1
    }

    /// A token's text, which is empty past the end.
    pub fn text(&self, at: usize) -> &str {
        self.0.get(at).map_or("", |token| &token.text)
    }
}

/// The length of the token that `text` starts with.
fn length(text: &str) -> usize {
    let line = || text.find(['\n', '\r']).unwrap_or(text.len());
    let first = text.chars().next().unwrap_or_default();
    match first {
        '/' if text.starts_with("//") => line(),
        '/' if text.starts_with("/*") => text[2..].find("*/").map_or(text.len(), |end| end + 4),
        '"' => text[1..]
            .find(['"', '\n'])
            .filter(|&end| text[end + 1..].starts_with('"'))
            .map_or(1, |end| end + 2),
        _ if is_word_letter(first) => {
            let goes_on =
                |letter| is_word_letter(letter) || letter == '.' && first.is_ascii_digit();
            text.find(|letter| !goes_on(letter)).unwrap_or(text.len())
        }
        _ => first.len_utf8(),
    }
}
