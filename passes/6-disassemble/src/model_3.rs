//! The tokens of shader models 2 and 3.

use crate::bytes::{Bytes, bits, nth, swizzle};
use crate::listing::Listing;
use crate::text::letters;
use crate::{Result, Style, constant_table};

/// The instructions in the order of their opcodes, from 0 and from 64.
const OPCODES: [&str; 2] = [
    "nop mov add sub mad mul rcp rsq dp3 dp4 min max slt sge exp log lit dst lrp frc m4x4 m4x3 m3x4
     m3x3 m3x2 call callnz loop ret endloop label dcl pow crs sgn abs nrm sincos rep endrep if if
     else endif break break mova defb defi",
    "- texkill texld - - - - - - - - - - - expp logp - def - - - - - - cmp - dp2add dsx dsy texldd
     setp texldl breakp",
];
const USAGES: &str = "position blendweight blendindices normal psize texcoord tangent binormal
    tessfactor positiont color fog depth sample";
const SAMPLERS: u32 = 10;

#[derive(Clone, Copy)]
struct Shader {
    is_pixel: bool,
    major: u32,
    style: Style,
}

/// A shader's table of constants, and its code.
pub fn list(all: Bytes, style: Style) -> Result<String> {
    let mut rest = all;
    let [version, kind] = rest.halves()?;
    let (major, minor) = (version >> 8, nth("0 x", version & 255, "minor version").unwrap_or("sw"));
    if !(2..=3).contains(&major) {
        return Err(format!("shader model {major} is not supported"));
    }
    let shader = Shader { is_pixel: kind == 0xffff, major, style };
    let profile = format!("{}s_{major}_{minor}", if shader.is_pixel { 'p' } else { 'v' });
    let (mut listing, mut slots) = (Listing::new(style, 2, &profile), [0; 2]);
    loop {
        let (offset, token) = (all.0.len() - rest.0.len(), rest.word()?);
        match token & 0xffff {
            0xffff => break,
            0xfffe => drop(rest.take(4 * bits(token, 16, 15) as usize)?),
            _ => {
                let mut operands = rest.take(4 * bits(token, 24, 4) as usize)?;
                let tokens = [vec![token], operands.at(0)?.rest()].concat();
                let (stem, name, operands) = shader.instruction(token, &mut operands)?;
                slots[usize::from(stem.starts_with("tex"))] += shader.slots(&stem);
                listing.line(offset, &tokens, &name, &operands);
            }
        }
    }
    let [arithmetic, texture] = slots;
    let kinds = format!(" ({texture} texture, {arithmetic} arithmetic)");
    Ok(format!(
        "{}{}\n// approximately {} instruction slots used{}\n",
        constant_table::list(all)?,
        listing.text,
        arithmetic + texture,
        if texture > 0 { &kinds } else { "" }
    ))
}

fn file(token: u32) -> u32 {
    bits(token, 28, 3) | bits(token, 11, 2) << 3
}

impl Shader {
    fn slots(self, name: &str) -> usize {
        match name.split('_').next().unwrap_or(name) {
            "dcl" | "def" | "defi" | "defb" | "label" => 0,
            "texkill" if self.major == 3 => 2,
            "lrp" if !self.is_pixel => 2,
            "crs" | "m3x2" | "dp2add" | "dsx" | "dsy" | "texldl" | "call" | "endloop"
            | "endrep" => 2,
            "break" if name == "break" => 1,
            "lit" | "pow" | "nrm" | "sgn" | "m4x3" | "m3x3" | "texldd" | "callnz" | "loop"
            | "rep" | "if" | "break" | "breakp" => 3,
            "m4x4" | "m3x4" => 4,
            "texldb" if self.major == 3 => 6,
            "sincos" => 8,
            _ => 1,
        }
    }

    /// Its name without and with its modifiers, and its operands.
    fn instruction(self, token: u32, rest: &mut Bytes) -> Result<(String, String, Vec<String>)> {
        let (opcode, control) = (token & 0xffff, bits(token, 16, 8));
        let known = if opcode < 64 {
            nth(OPCODES[0], opcode, "")
        } else {
            nth(OPCODES[1], opcode - 64, "")
        };
        let mut stem = known.map_err(|_| format!("{opcode} is no opcode"))?.to_owned();
        match opcode {
            41 | 45 | 94 => stem += nth("- _gt _eq _ge _lt _ne _le", control, "comparison")?,
            66 => stem += ["", "p", "b", "b"][control as usize & 3],
            31 => stem += &self.usage(rest.word()?, rest.at(0)?.word()?)?,
            _ => {}
        }
        let (mut name, mut operands) = (stem.clone(), Vec::new());
        if !matches!(opcode, 0 | 25..=30 | 38..=45 | 96) {
            let to = rest.word()?;
            name.extend(crate::bytes::flags("_sat _pp _centroid", bits(to, 20, 3)));
            let mask = Some(bits(to, 16, 4) as u8).filter(|&mask| mask != 15);
            let mask = mask.map(|mask| format!(".{}", letters(mask))).unwrap_or_default();
            operands.push(self.register(to, rest)? + &mask);
        }
        if bits(token, 28, 1) == 1 {
            name = format!("({}) {name}", self.source(rest)?);
        }
        while !rest.0.is_empty() {
            operands.push(match opcode {
                48 | 81 if self.style.hexadecimal => format!("{:#010x}", rest.word()?),
                81 => f32::from_bits(rest.word()?).to_string(),
                48 => rest.word()?.cast_signed().to_string(),
                47 => (rest.word()? != 0).to_string(),
                _ => self.source(rest)?,
            });
        }
        Ok((stem, name, operands))
    }

    /// What a declaration says of its register.
    fn usage(self, token: u32, register: u32) -> Result<String> {
        const POSITION_AND_FACE: u32 = 17;
        if file(register) == SAMPLERS {
            return Ok(nth("- - _2d _cube _volume", bits(token, 27, 4), "shape of texture")?.into());
        } else if file(register) == POSITION_AND_FACE || self.is_pixel && self.major < 3 {
            return Ok(String::new());
        }
        let index = Some(bits(token, 16, 4)).filter(|&index| index > 0);
        let index = index.map(|index| index.to_string()).unwrap_or_default();
        Ok(format!("_{}{index}", nth(USAGES, bits(token, 0, 5), "usage")?))
    }

    fn source(self, rest: &mut Bytes) -> Result<String> {
        let token = rest.word()?;
        let (before, after) = match bits(token, 24, 4) {
            0 => ("", ""),
            1 => ("-", ""),
            11 => ("", "_abs"),
            12 => ("-", "_abs"),
            13 => ("!", ""),
            other => return Err(format!("{other} is no modifier of shader model 2 or 3")),
        };
        Ok(format!("{before}{}{after}{}", self.register(token, rest)?, selection(token)))
    }

    /// A register, with the index that follows its token if it has one.
    fn register(self, token: u32, rest: &mut Bytes) -> Result<String> {
        if bits(token, 13, 1) == 0 {
            return self.name(token);
        }
        let index = rest.word()?;
        Ok(format!("{}[{}{}]", self.name(token)?, self.name(index)?, selection(index)))
    }

    fn name(self, token: u32) -> Result<String> {
        let number = bits(token, 0, 11);
        let prefix = match file(token) {
            3 if self.is_pixel => "t",
            6 if self.major == 3 => "o",
            4 => return Ok(nth("oPos oFog oPts", number, "output")?.into()),
            9 => return Ok("oDepth".into()),
            15 => return Ok("aL".into()),
            17 => return Ok(nth("vPos vFace", number, "input")?.into()),
            other => nth("r v c a - oD oT i oC - s - - - b - - - l p", other, "file of registers")?,
        };
        Ok(format!("{prefix}{number}"))
    }
}

fn selection(token: u32) -> String {
    match swizzle(bits(token, 16, 8)).as_str() {
        "xyzw" => String::new(),
        all @ ("xxxx" | "yyyy" | "zzzz" | "wwww") => format!(".{}", &all[..1]),
        all => format!(".{all}"),
    }
}
