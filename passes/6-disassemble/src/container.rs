//! DXBC's container, and the signatures in it.

use crate::bytes::{Bytes, nth};
use crate::listing::section;
use crate::text::{letters, table};
use crate::{Level9, Result, Style, definitions, model_4};

/// The chunks of a DXBC container, each after its tag.
#[derive(Clone, Debug)]
pub struct Container<'a>(pub Vec<(&'a [u8; 4], &'a [u8])>);

/// One semantic of a signature.
#[derive(Clone, Debug)]
pub struct Element {
    /// Its name, in the case of the source.
    pub name: String,
    /// Its index.
    pub index: u32,
    /// The number of its system value: 0 for none, and 1 for the position.
    pub system: u32,
    /// Its register.
    pub register: u32,
    /// Its components.
    pub mask: u8,
    format: u32,
    /// The components that an input reads, or that an output never writes.
    usage: u8,
}

/// The tag of the chunk that says which optional features a shader needs.
pub const FEATURES: &[u8; 4] = b"SFI0";

/// No compiler writes more chunks, and they may all claim the same bytes.
const MOST_CHUNKS: u32 = 64;

impl<'a> Container<'a> {
    /// Finds the chunks. It does not verify the checksum.
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let file = Bytes(bytes);
        if !bytes.starts_with(b"DXBC") {
            return Err("it is not DXBC".into());
        }
        let [size, count] = file.at(24)?.words()?;
        if size as usize != bytes.len() || count > MOST_CHUNKS {
            return Err(format!(
                "it claims {size} bytes in {count} chunks, and has {}",
                bytes.len()
            ));
        }
        let chunk = |mut offset: Bytes| {
            let mut chunk = file.at(offset.word()?)?;
            let (tag, length) = (&chunk.take(4)?.0.as_chunks().0[0], chunk.word()?);
            Ok((tag, chunk.take(length as usize)?.0))
        };
        file.table(32, count, 4)?.into_iter().map(chunk).collect::<Result<_>>().map(Self)
    }

    /// The contents of the chunk with a tag.
    pub fn chunk(&self, tag: &[u8; 4]) -> Option<&'a [u8]> {
        self.0.iter().find(|chunk| chunk.0 == tag).map(|chunk| chunk.1)
    }

    /// Its half for Direct3D 9, if it is of a `level_9` profile.
    pub fn level_9(&self) -> Result<Option<Level9<'a>>> {
        self.chunk(b"Aon9").map(Level9::read).transpose()
    }

    /// The signature of the inputs.
    pub fn inputs(&self) -> Result<Vec<Element>> {
        self.signature(&[b"ISGN", b"ISG1"])
    }

    /// The signature of the outputs.
    pub fn outputs(&self) -> Result<Vec<Element>> {
        self.signature(&[b"OSGN", b"OSG1", b"OSG5"])
    }

    /// A tag that ends in 5 has a stream before each record, and one that ends in 1 also a precision after.
    fn signature(&self, tags: &[&[u8; 4]]) -> Result<Vec<Element>> {
        let found = tags.iter().find_map(|tag| Some((tag[3], Bytes(self.chunk(tag)?))));
        let Some((version, chunk)) = found else { return Ok(Vec::new()) };
        let (skip, size) = match version {
            b'5' => (4, 28),
            b'1' => (4, 32),
            _ => (0, 24),
        };
        let element = |record: Bytes| {
            let [name, index, system, format, register, masks] = record.at(skip)?.words()?;
            let (name, [mask, usage, ..]) = (chunk.string(name)?, masks.to_le_bytes());
            Ok(Element { name, index, system, register, mask, format, usage })
        };
        let [count, offset] = chunk.at(0)?.words()?;
        chunk.table(offset, count, size)?.into_iter().map(element).collect()
    }

    pub(crate) fn list(&self, style: Style) -> Result<String> {
        let chunk = |tag| self.chunk(tag).map(Bytes);
        let program =
            chunk(b"SHEX").or(chunk(b"SHDR")).ok_or("it has no program of model 4 or 5")?;
        let is_hull = program.at(0)?.halves::<2>()?[1] == 3;
        let flags = chunk(FEATURES).map_or(Ok(0), |mut flags| flags.word())?;
        let patch = self.signature(&[b"PCSG", b"PSG1"])?;
        let parts = [
            section("Note: shader requires additional functionality:", list_features(flags)),
            chunk(b"RDEF").map_or(Ok(String::new()), definitions::list)?,
            list_signature("Patch Constant signature:", &patch, is_hull),
            list_signature("Input signature:", &self.inputs()?, false),
            list_signature("Output signature:", &self.outputs()?, true),
            self.level_9()?.map_or(Ok(String::new()), |half| half.list(style))?,
            model_4::list(program, style)?,
        ];
        Ok(parts.concat())
    }
}

fn list_features(flags: u32) -> Vec<String> {
    const NAMES: [(u32, &str); 11] = [
        (0x1, "Double-precision floating point"),
        (0x2, "Raw and Structured buffers"),
        (0x4, "UAVs at every shader stage"),
        (0x8, "64 UAV slots"),
        (0x10, "Minimum-precision data types"),
        (0x20, "Double-precision extensions for 11.1"),
        (0x100, "Tiled resources"),
        (0x200, "PS Output Stencil Ref"),
        (0x800, "Typed UAV Load Additional Formats"),
        (0x1000, "Raster Ordered UAVs"),
        (
            0x2000,
            "SV_RenderTargetArrayIndex or SV_ViewportArrayIndex from any shader feeding rasterizer",
        ),
    ];
    let line = |flag: u32| match NAMES.iter().find(|known| known.0 == flag) {
        Some((_, name)) => format!("      {name}"),
        None => format!("      {flag:#x}"),
    };
    (0..u32::BITS).map(|bit| flags & 1 << bit).filter(|&flag| flag != 0).map(line).collect()
}

fn list_signature(title: &str, elements: &[Element], is_written: bool) -> String {
    const SYSTEM_VALUES: &str =
        "NONE POS CLIPDST CULLDST RTINDEX VPINDEX VERTID PRIMID INSTID FFACE
        SAMPLE QUADEDGE QUADINT TRIEDGE TRIINT LINEDET LINEDEN";
    let row = |of: &Element| {
        let is_target = of.name.eq_ignore_ascii_case("SV_Target");
        let system = if is_target { Ok("TARGET") } else { nth(SYSTEM_VALUES, of.system, "") };
        [
            of.name.clone(),
            of.index.to_string(),
            letters(of.mask),
            if of.register == !0 { "N/A".into() } else { of.register.to_string() },
            system.map_or_else(|_| of.system.to_string(), String::from),
            nth("- uint int float", of.format, "").unwrap_or("unknown").into(),
            letters(if is_written { of.mask & !of.usage } else { of.usage }),
        ]
    };
    let titles = ["Name", "Index", "Mask", "Register", "SysValue", "Format", "Used"];
    let mut lines = table(titles, [20, 5, 6, 8, 8, 7, 6], elements.iter().map(row));
    lines.retain(|_| !elements.is_empty());
    section(title, lines)
}
