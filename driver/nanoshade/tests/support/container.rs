//! Compiles to DXBC, and reads the result.

use super::Folder;

/// A compiled shader.
pub struct Container {
    pub bytes: Vec<u8>,
    /// Its assembly, with single spaces.
    pub listing: String,
}

pub fn fxc(target: &str, source: &str) -> Container {
    let folder = Folder::with(&[("a.fx", source)]);
    folder.ok(&format!("fxc a.fx /T {target} /Fo a.cso /Fc a.asm"));
    let listing = folder.text("a.asm").split_whitespace().collect::<Vec<_>>().join(" ");
    Container { bytes: folder.read("a.cso"), listing }
}

pub fn glsl(target: &str, source: &str) -> Container {
    let folder = Folder::with(&[("a.glsl", &format!("#version 450\n{source}"))]);
    folder.ok(&format!("compile a.glsl --target {target} -o a.cso"));
    Container { bytes: folder.read("a.cso"), listing: String::new() }
}

pub fn word(bytes: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(bytes.as_chunks().0[index])
}

pub fn string(chunk: &[u8], offset: u32) -> String {
    chunk[offset as usize..].iter().take_while(|&&byte| byte != 0).map(|&b| char::from(b)).collect()
}

impl Container {
    pub fn chunk(&self, tag: &str) -> Option<&[u8]> {
        let starts =
            (0..word(&self.bytes, 7) as usize).map(|at| word(&self.bytes, 8 + at) as usize);
        let rest =
            starts.into_iter().find_map(|at| self.bytes[at..].strip_prefix(tag.as_bytes()))?;
        Some(&rest[4..][..word(rest, 0) as usize])
    }

    /// Each element as `NAME0:1.xy`, with its system value after a `#`.
    pub fn signature(&self, tag: &str) -> String {
        let chunk = self.chunk(tag).unwrap();
        // Each element of `OSG5` starts with its stream.
        let stream = usize::from(tag == "OSG5");
        let element = |at: usize| {
            let [name, index, system, _, register, masks] =
                [2, 3, 4, 5, 6, 7].map(|field| word(chunk, (6 + stream) * at + stream + field));
            let lanes: String = "xyzw"
                .char_indices()
                .filter(|(lane, _)| masks >> lane & 1 == 1)
                .map(|of| of.1)
                .collect();
            let system = if system == 0 { String::new() } else { format!("#{system}") };
            format!("{}{index}:{}.{lanes}{system}", string(chunk, name), register as i32)
        };
        (0..word(chunk, 0) as usize).map(element).collect::<Vec<_>>().join(" ")
    }

    /// The kind, the type of result, the shape, the samples and the flags of a resource.
    pub fn binding(&self, name: &str) -> [u32; 5] {
        let chunk = self.chunk("RDEF").unwrap();
        let mut records = chunk[word(chunk, 3) as usize..].chunks(32).take(word(chunk, 2) as usize);
        let record = records.find(|record| string(chunk, word(record, 0)) == name).unwrap();
        [1, 2, 3, 4, 7].map(|field| word(record, field))
    }

    pub fn features(&self) -> u32 {
        self.chunk("SFI0").map_or(0, |chunk| word(chunk, 0))
    }

    /// The words of each instruction with this opcode.
    pub fn instructions(&self, opcode: u32) -> Vec<Vec<u32>> {
        let code = self.chunk("SHEX").or(self.chunk("SHDR")).unwrap();
        let (mut at, mut found) = (2, Vec::new());
        while at < code.len() / 4 {
            let end = at + (word(code, at) >> 24 & 127) as usize;
            found.extend(
                (word(code, at) & 0x7ff == opcode)
                    .then(|| (at..end).map(|at| word(code, at)).collect()),
            );
            at = end;
        }
        found
    }

    #[track_caller]
    pub fn lists(&self, parts: &[&str]) {
        for part in parts {
            assert!(self.listing.contains(part), "{part}\n{}", self.listing);
        }
    }
}

#[track_caller]
pub fn refusal(target: &str, source: &str, message: &str) {
    Folder::with(&[("a.fx", source)]).fails(&format!("fxc a.fx /T {target}"), message);
}
