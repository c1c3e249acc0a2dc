//! Uniforms, which OpenGL sets by name.
//!
//! Each program has its own layout, so the assignments are kept in a list, and a program catches up
//! with it before it runs.

use super::Test;
use crate::executor::{Loaded, format_of, zeros};
use crate::words::Words;
use crate::{Outcome, fail};
use nanoshade_reflect::{Block, DEFAULT_BLOCK, Member, Resource, ResourceKind, Scalar, Type};
use std::collections::{BTreeMap, HashMap};

struct Assignment {
    name: String,
    /// Which block of an array of blocks.
    element: u32,
    /// By columns.
    values: Vec<f64>,
}

#[derive(Default)]
pub struct Uniforms {
    assignments: Vec<Assignment>,
    /// The unit of each element of a sampler or an image that was given one.
    units: HashMap<(String, u32), u32>,
    /// What `ubo array index` chose.
    pub block_element: u32,
}

/// The contents of one program's uniform buffers.
pub struct Blocks {
    /// By set, binding and element.
    bytes: BTreeMap<(u32, u32, u32), Vec<u8>>,
    assignments_seen: usize,
}

fn blocks(loaded: &Loaded) -> impl Iterator<Item = (&Resource, &Block)> {
    loaded.resources().filter_map(|resource| match &resource.kind {
        ResourceKind::UniformBuffer { block } => Some((resource, block)),
        _ => None,
    })
}

/// A part of a block.
struct Found<'a> {
    offset: u32,
    ty: &'a Type,
    /// The length and stride of the array that it is an element of.
    array: Option<(u32, u32)>,
}

/// What a path such as `a[1].b` names. An array stands for its first element.
fn find<'a>(block: &'a Block, name: &str) -> Option<Found<'a>> {
    let unqualified = name.strip_prefix(&block.name).and_then(|rest| rest.strip_prefix('.'));
    let find = |path| find_member(&block.members, path, 0);
    unqualified.and_then(find).or_else(|| find(name))
}

fn find_member<'a>(members: &'a [Member], path: &str, start: u32) -> Option<Found<'a>> {
    let (name, mut path) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
    let member = members.iter().find(|member| member.name == name)?;
    let mut found = Found { offset: start + member.offset, ty: &member.ty, array: None };
    while let Type::Array { length, stride, element } = found.ty {
        let (index, rest) =
            path.strip_prefix('[').map_or(Some(("0", path)), |path| path.split_once(']'))?;
        let (length, stride) = ((*length)?, (*stride)?);
        let index = index.parse().ok().filter(|&index: &u32| index < length)?;
        found = Found {
            offset: found.offset + index * stride,
            ty: element,
            array: Some((length, stride)),
        };
        path = rest;
    }
    match found.ty {
        Type::Struct { members, .. } => find_member(members, path.strip_prefix('.')?, found.offset),
        _ => path.is_empty().then_some(found),
    }
}

/// Which element of a sampler or an image a path names. Its name has the length of each array on the
/// way, unless it is a plain array.
fn element_of(resource: &Resource, path: &str) -> Option<u32> {
    let split = |path: &str| {
        let parts = path.split(['[', ']']);
        let numbers = parts.clone().skip(1).step_by(2).map(|number| number.parse().ok());
        Some((parts.step_by(2).collect::<String>(), numbers.collect::<Option<Vec<u32>>>()?))
    };
    let ((name, mut lengths), (wanted, indices)) = (split(&resource.name)?, split(path)?);
    if lengths.is_empty() {
        lengths.extend(resource.count);
    }
    let mut pairs = lengths.iter().zip(indices.iter().chain(std::iter::repeat(&0)));
    let element =
        pairs.try_fold(0, |flat, (length, index)| (index < length).then(|| flat * length + index));
    element.filter(|_| name == wanted && indices.len() <= lengths.len())
}

impl Blocks {
    pub fn new(loaded: &Loaded) -> Outcome<Self> {
        let mut all = BTreeMap::<_, Vec<u8>>::new();
        for (resource, block) in blocks(loaded) {
            let (size, count) =
                (block.size.next_multiple_of(16).max(16) as usize, resource.count.unwrap_or(1));
            zeros(size * count as usize)?;
            for element in 0..count {
                let bytes = all.entry((resource.set, resource.binding, element)).or_default();
                bytes.resize(size.max(bytes.len()), 0);
                for initial in &block.initial {
                    let value = initial.bytes();
                    bytes[initial.offset as usize..][..value.len()].copy_from_slice(&value);
                }
            }
        }
        Ok(Blocks { bytes: all, assignments_seen: 0 })
    }

    pub fn catch_up(&mut self, loaded: &Loaded, uniforms: &Uniforms) {
        for Assignment { name, element, values } in &uniforms.assignments[self.assignments_seen..] {
            for (resource, block) in blocks(loaded) {
                let element = if resource.count == Some(1) { 0 } else { *element };
                let bytes = self.bytes.get_mut(&(resource.set, resource.binding, element));
                if let Some((found, bytes)) = find(block, name).zip(bytes) {
                    store(&mut bytes[found.offset as usize..], found.ty, values);
                }
            }
        }
        self.assignments_seen = uniforms.assignments.len();
    }

    pub fn bytes(&self, resource: &Resource, element: u32) -> Vec<u8> {
        self.bytes[&(resource.set, resource.binding, element)].clone()
    }
}

fn store(bytes: &mut [u8], ty: &Type, values: &[f64]) {
    let Some((scalar, columns, rows)) = ty.shape() else { return };
    let (format, rows) = (format_of(scalar, 1), usize::from(rows));
    let (across, down) = match *ty {
        Type::Matrix { stride: Some(stride), row_major: true, .. } => {
            (format.size(), stride as usize)
        }
        Type::Matrix { stride: Some(stride), .. } => (stride as usize, format.size()),
        _ => (0, format.size()),
    };
    for (index, &value) in values.iter().enumerate().take(usize::from(columns) * rows) {
        let value = match scalar {
            Scalar::I32 | Scalar::U32 => (value as i64 as u32).to_ne_bytes().into(),
            _ => format.encode([value; 4]),
        };
        bytes[index / rows * across + index % rows * down..][..value.len()].copy_from_slice(&value);
    }
}

impl Uniforms {
    /// Sets some of OpenGL's own state, which a program need not use.
    pub fn set_state(&mut self, name: String, values: &[f64]) {
        self.assignments.push(Assignment { name, element: 0, values: values.into() });
    }

    /// The unit of one element of a sampler or an image.
    pub fn unit(&self, resource: &Resource, element: u32) -> u32 {
        let declared = resource.unit.map_or(0, |first| first.saturating_add(element));
        self.units.get(&(resource.name.clone(), element)).copied().unwrap_or(declared)
    }
}

/// Whether one of GLSL's types is of integers, and its columns and rows.
pub fn parse_type(name: &str) -> Option<(bool, u8, u8)> {
    let size = |text: &str| text.parse().ok().filter(|size| (2..=4).contains(size));
    match (name, name.split_once("vec"), name.split_once("mat")) {
        ("float" | "double", ..) => Some((false, 1, 1)),
        ("int" | "uint", ..) => Some((true, 1, 1)),
        (_, Some((prefix @ ("" | "d" | "i" | "u"), rows)), _) => {
            Some((matches!(prefix, "i" | "u"), 1, size(rows)?))
        }
        (_, _, Some(("" | "d", sizes))) => {
            let (columns, rows) = sizes.split_once('x').unwrap_or((sizes, sizes));
            Some((false, size(columns)?, size(rows)?))
        }
        _ => None,
    }
}

impl Test<'_> {
    pub fn uniform(&mut self, words: &mut Words) -> Outcome {
        let (own, ty, name) = (self.programs.own()?, words.word()?, words.word()?);
        let (is_integer, columns, rows) =
            parse_type(ty).ok_or_else(|| format!("unknown type `{ty}`"))?;
        // piglit lets a line leave its last values out.
        let mut one = |at| match words.peek() {
            None if at > 0 => Ok(0.0),
            _ if is_integer => Ok(words.integer::<i64>()? as f64),
            _ => words.float(),
        };
        let mut values = (0..columns * rows).map(&mut one).collect::<Outcome<Vec<_>>>()?;
        if let Some((found, block)) =
            blocks(&own).find_map(|(_, block)| Some((find(block, name)?, block)))
        {
            let (scalar, has_columns, has_rows) = found.ty.shape().ok_or("it is not a number")?;
            // A bool is held as a `u32`, and can be set from any type.
            let fits = scalar == Scalar::U32 || is_integer == (scalar == Scalar::I32);
            // Only loose uniforms go through OpenGL's checks.
            if block.name == DEFAULT_BLOCK && (!fits || (has_columns, has_rows) != (columns, rows))
            {
                return fail(format!("`{name}` is not a `{ty}`"));
            }
            if scalar == Scalar::U32 && !is_integer {
                values.iter_mut().for_each(|value| *value = u8::from(*value != 0.0).into());
            }
            let element = self.uniforms.block_element;
            self.uniforms.assignments.push(Assignment { name: name.into(), element, values });
            return Ok(());
        }
        let mut opaque = own.resources().filter(|resource| resource.kind.block().is_none());
        let found =
            opaque.find_map(|resource| Some((resource.name.clone(), element_of(resource, name)?)));
        let key = found.ok_or_else(|| format!("the program has no uniform `{name}`"))?;
        self.uniforms.units.insert(key, values[0] as u32);
        Ok(())
    }

    /// Checks what OpenGL would say of a uniform's layout.
    pub fn active_uniform(&mut self, words: &mut Words) -> Outcome {
        let (own, name) = (self.programs.own()?, words.word()?);
        let found = blocks(&own).find_map(|(_, block)| find(block, name));
        let Found { offset, ty, array } =
            found.ok_or_else(|| format!("the program has no uniform `{name}`"))?;
        let (stride, row_major) = match *ty {
            Type::Matrix { stride, row_major, .. } => (stride.unwrap_or(0), row_major),
            _ => (0, false),
        };
        let (length, array_stride) = array.unwrap_or((1, 0));
        let actual = words.one_of(&[
            ("GL_UNIFORM_OFFSET", offset),
            ("GL_UNIFORM_SIZE", length),
            ("GL_UNIFORM_ARRAY_STRIDE", array_stride),
            ("GL_UNIFORM_MATRIX_STRIDE", stride),
            ("GL_UNIFORM_IS_ROW_MAJOR", row_major.into()),
        ])?;
        let expected: u32 = words.integer()?;
        if actual == expected {
            Ok(())
        } else {
            fail(crate::executor::mismatch(&[expected], &[actual]))
        }
    }
}
