//! Reads a DXBC container. It shares no code with the back end, so that a mistake there shows here.

/// A container with a program of shader model 4 or 5. It is trusted: one that is cut short reads as zeros.
pub struct Container {
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Chunk<'a>(&'a [u8]);

/// Each kind of signature, with the words of an element and the one among them that points to its name.
const SIGNATURES: [(&str, u32, u32); 7] = [
    ("ISGN", 6, 0),
    ("OSGN", 6, 0),
    ("PCSG", 6, 0),
    ("OSG5", 7, 1),
    ("ISG1", 8, 1),
    ("OSG1", 8, 1),
    ("PSG1", 8, 1),
];

impl Chunk<'_> {
    fn word(self, at: u32) -> u32 {
        let bytes = self.0.get(at as usize..).and_then(|rest| rest.first_chunk());
        bytes.map_or(0, |&bytes| u32::from_le_bytes(bytes))
    }

    fn words(self, at: u32, count: u32) -> Vec<u32> {
        (0..count).map(|position| self.word(at + 4 * position)).collect()
    }

    fn text(self, at: u32) -> String {
        let bytes = self.0.iter().skip(at as usize).take_while(|&&byte| byte != 0);
        bytes.map(|&byte| char::from(byte)).collect()
    }

    /// The records of `size` words that start at `table`.
    fn records(self, table: u32, count: u32, size: u32) -> impl Iterator<Item = Vec<u32>> {
        (0..count).map(move |position| self.words(table + 4 * size * position, size))
    }

    fn signature(self, size: u32, name: u32) -> Vec<String> {
        let element =
            |mut words: Vec<u32>| format!("{} {words:x?}", self.text(words.remove(name as usize)));
        self.records(self.word(4), self.word(0), size).map(element).collect()
    }

    /// All of `RDEF` but the compiler's name and flags.
    fn definitions(self) -> Vec<String> {
        let version = self.word(16) & 0xffff;
        let (is_long, has_spaces) = (version >= 0x500, version > 0x500);
        let mut lines = vec![format!("version {:x}", self.word(16))];
        let bindings = self.records(self.word(12), self.word(8), if has_spaces { 10 } else { 8 });
        lines.extend(bindings.map(|words| format!("{} {:?}", self.text(words[0]), &words[1..])));
        for buffer in self.records(self.word(4), self.word(0), 6) {
            lines.push(format!("{} of {} {:?}", self.text(buffer[0]), buffer[1], &buffer[3..]));
            for words in self.records(buffer[2], buffer[1], if is_long { 10 } else { 6 }) {
                let default = (words[5] != 0).then(|| self.words(words[5], words[2] / 4));
                lines.push(format!(
                    "{} {:?} {default:?} {:?}",
                    self.text(words[0]),
                    &words[1..4],
                    &words[6..]
                ));
                self.ty(words[4], is_long, &mut lines);
            }
        }
        lines
    }

    fn ty(self, at: u32, is_long: bool, lines: &mut Vec<String>) {
        let name = if is_long { self.text(self.word(at + 32)) } else { String::new() };
        lines.push(format!("type {name} {:x?}", self.words(at, 3)));
        for member in self.records(self.word(at + 12), self.word(at + 8) >> 16, 3) {
            lines.push(format!("member {} at {}", self.text(member[0]), member[2]));
            self.ty(member[1], is_long, lines);
        }
    }
}

impl Container {
    pub fn new(bytes: Vec<u8>) -> Option<Self> {
        Some(Self { bytes }).filter(|all| all.bytes.starts_with(b"DXBC") && all.program().is_some())
    }

    fn chunk(&self, tag: &str) -> Option<Chunk<'_>> {
        let all = Chunk(&self.bytes);
        let mut starts = all.words(32, all.word(28).min(64)).into_iter();
        let start = starts.find(|&start| all.word(start).to_le_bytes() == tag.as_bytes())?;
        self.bytes.get(start as usize + 8..)?.get(..all.word(start + 4) as usize).map(Chunk)
    }

    fn program(&self) -> Option<Chunk<'_>> {
        self.chunk("SHEX").or(self.chunk("SHDR"))
    }

    /// Its profile. For a feature level, that is the profile of its program of shader model 4.
    pub fn profile(&self) -> String {
        let version = self.program().map_or(0, |program| program.word(0));
        let stage =
            ["ps", "vs", "gs", "hs", "ds", "cs"].get(version as usize >> 16).unwrap_or(&"lib");
        format!("{stage}_{}_{}", version >> 4 & 15, version & 15)
    }

    /// Its instructions without the declarations, and its temporary registers with those in arrays.
    pub fn size(&self) -> (u32, u32) {
        let (mut instructions, mut temps, mut at) = (0, [0, 0], 8);
        let Some(program) = self.program() else { return (0, 0) };
        while at < 4 * program.word(4).min(program.0.len() as u32) {
            let (token, next) = (program.word(at), program.word(at + 4));
            match token & 0x7ff {
                104 => temps[0] = next.max(temps[0]),
                105 => temps[1] += program.word(at + 8),
                53 | 88..=106 | 113..=116 | 143..=162 | 206 => {}
                _ => instructions += 1,
            }
            // A block of data has its length in a word of its own.
            at += 4 * if token & 0x7ff == 53 { next } else { token >> 24 & 0x7f }.max(1);
        }
        (instructions, temps[0] + temps[1])
    }

    /// A line for each field of its interface.
    fn interface(&self, with_definitions: bool) -> Vec<String> {
        let mut lines = Vec::new();
        let mut add = |tag, read: &dyn Fn(Chunk) -> Vec<String>| {
            lines.extend(
                self.chunk(tag).into_iter().flat_map(read).map(|line| format!("{tag} {line}")),
            );
        };
        SIGNATURES
            .into_iter()
            .for_each(|(tag, size, name)| add(tag, &|chunk| chunk.signature(size, name)));
        add("SFI0", &|chunk| vec![format!("{:#x}", chunk.word(0))]);
        add("RTS0", &|chunk| vec![format!("{:x?}", chunk.words(0, chunk.0.len() as u32 / 4))]);
        if with_definitions {
            add("RDEF", &|chunk| chunk.definitions());
        }
        lines
    }

    /// The first field of its interface that is not as in `theirs`, which may be stripped of `RDEF`.
    pub fn difference(&self, theirs: &Self) -> Option<String> {
        let [ours, theirs] =
            [self, theirs].map(|one| one.interface(theirs.chunk("RDEF").is_some()));
        let at = (0..ours.len().max(theirs.len())).find(|&at| ours.get(at) != theirs.get(at))?;
        let [ours, theirs] =
            [&ours, &theirs].map(|lines| lines.get(at).map_or("nothing", String::as_str));
        Some(format!("`{ours}`, where fxc has `{theirs}`"))
    }
}
