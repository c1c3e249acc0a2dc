//! The lines of a program, with what a user asks to see beside each.

/// What a listing shows besides the assembly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    /// The number of each instruction.
    pub numbers: bool,
    /// The offset of each instruction in its program, in bytes.
    pub offsets: bool,
    /// Constants in hexadecimal.
    pub hexadecimal: bool,
    /// The tokens of each instruction.
    pub tokens: bool,
}

/// No profile nests more deeply.
const DEEPEST: usize = 64;

pub struct Listing {
    style: Style,
    margin: usize,
    depth: usize,
    /// How many instructions it has, apart from declarations.
    pub count: usize,
    pub text: String,
}

impl Listing {
    pub fn new(style: Style, margin: usize, profile: &str) -> Self {
        let text = format!("{}{profile}\n", "  ".repeat(margin));
        Self { style, margin, depth: 0, count: 0, text }
    }

    pub fn line(&mut self, offset: usize, tokens: &[u32], name: &str, operands: &[String]) {
        let stem = name.split(['_', ' ']).next().unwrap_or(name);
        let is_declaration = matches!(stem, "dcl" | "def" | "defi" | "defb" | "hs");
        if matches!(stem, "else" | "endif" | "endloop" | "endrep" | "endswitch") {
            self.depth = self.depth.saturating_sub(1);
        }
        if self.style.numbers {
            let number = if is_declaration { String::new() } else { format!("{}:", self.count) };
            self.text += &format!("{number:>5} ");
        }
        if self.style.offsets {
            self.text += &format!("{offset:#010x}: ");
        }
        let indent = "  ".repeat(self.margin + self.depth.min(DEEPEST));
        self.text += format!("{indent}{name} {}", operands.join(", ")).trim_end();
        if self.style.tokens {
            self.text += "  //";
            self.text.extend(tokens.iter().map(|token| format!(" {token:08x}")));
        }
        self.text.push('\n');
        self.count += usize::from(!is_declaration);
        self.depth += usize::from(matches!(stem, "if" | "else" | "loop" | "rep" | "switch"));
    }
}

/// Lines as a comment, under a title.
pub fn section(title: &str, lines: Vec<String>) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let lines = ["", title, ""].map(String::from).into_iter().chain(lines).chain([String::new()]);
    lines.map(|line| format!("// {line}").trim_end().to_owned() + "\n").collect()
}
