//! Vertex attributes: the `[vertex data]` section, rectangles, and the values that all vertices share.

use super::uniforms::parse_type;
use crate::executor::format_of;
use crate::script::Section;
use crate::words::Words;
use crate::{Outcome, fail};
use nanoshade_reflect::{Reflection, Scalar, Type};
use nanoshade_vulkan::Attribute;
use std::collections::HashMap;

pub type Value = [f64; 4];

const UNSET: Value = [0.0, 0.0, 0.0, 1.0];

/// The values of one attribute, or of one column of a matrix.
struct Column {
    name: String,
    matrix_column: u8,
    is_integer: bool,
    lanes: u8,
    values: Vec<Value>,
}

#[derive(Default)]
pub struct Vertices {
    columns: Vec<Column>,
    /// What an attribute is where it has no array, by its name or its location.
    pub current: HashMap<String, Value>,
}

/// The corners of a rectangle, as a strip, and the texture coordinates at each.
#[derive(Default)]
pub struct Rectangle {
    pub positions: Vec<Value>,
    pub coordinates: Vec<Value>,
}

pub fn corners([x, y, width, height]: [f64; 4]) -> Vec<Value> {
    let (right, top) = ((x as f32 + width as f32).into(), (y as f32 + height as f32).into());
    vec![[x, y, 0.0, 1.0], [right, y, 0.0, 1.0], [x, top, 0.0, 1.0], [right, top, 0.0, 1.0]]
}

/// Reads `name/type/count`, or `name/type/glsl type` with a matrix's column after it.
fn column(heading: &str) -> Option<Column> {
    let mut parts = heading.split('/');
    let (name, ty, shape) = (parts.next()?, parts.next()?, parts.next()?);
    let lanes = shape
        .parse()
        .ok()
        .filter(|lanes| (1..=4).contains(lanes))
        .or(parse_type(shape).map(|(.., rows)| rows))?;
    let is_integer = matches!(ty.trim_start_matches('u'), "int" | "short" | "byte");
    let matrix_column = parts.next().map_or(Some(0), |column| column.parse().ok())?;
    (is_integer || matches!(ty, "float" | "double")).then(|| Column {
        name: name.into(),
        matrix_column,
        is_integer,
        lanes,
        values: Vec::new(),
    })
}

/// One location's worth of an input.
struct Slot {
    name: String,
    matrix_column: u8,
    location: u32,
    scalar: Scalar,
    lanes: u8,
}

fn collect_slots(name: String, ty: &Type, location: &mut u32, slots: &mut Vec<Slot>) {
    if let Type::Array { length, element, .. } = ty {
        (0..length.unwrap_or(0))
            .for_each(|index| collect_slots(format!("{name}[{index}]"), element, location, slots));
    } else if let Some((scalar, columns, lanes)) = ty.shape() {
        for matrix_column in 0..columns {
            slots.push(Slot {
                name: name.clone(),
                matrix_column,
                location: *location,
                scalar,
                lanes,
            });
            *location += format_of(scalar, lanes.into()).size().div_ceil(16) as u32;
        }
    }
}

impl Vertices {
    pub fn read(section: Option<&Section>) -> Outcome<Self> {
        let mut vertices = Vertices::default();
        vertices
            .current
            .extend([("gl_Color".into(), [1.0; 4]), ("gl_Normal".into(), [0.0, 0.0, 1.0, 1.0])]);
        let mut lines = section.into_iter().flat_map(Section::commands);
        if let Some(headings) = lines.next() {
            let heading = |word: &str| {
                Ok(column(word).ok_or_else(|| format!("cannot read the heading `{word}`"))?)
            };
            vertices.columns = headings.run(|words| words.map(heading).collect())?;
        }
        lines.try_for_each(|row| row.run(|words| vertices.read_row(words)))?;
        Ok(vertices)
    }

    fn read_row(&mut self, words: &mut Words) -> Outcome {
        for column in &mut self.columns {
            let value = column.values.push_mut(UNSET);
            for lane in &mut value[..column.lanes.into()] {
                *lane = if column.is_integer {
                    words.integer::<i64>()? as f64
                } else {
                    words.float()?
                };
            }
        }
        Ok(())
    }

    pub fn check_range(&self, end: u32) -> Outcome {
        match self.columns.first().map(|column| column.values.len()) {
            Some(rows) if end as usize > rows => fail(format!("there are only {rows} vertices")),
            _ => Ok(()),
        }
    }

    /// The values of each of a vertex shader's inputs.
    pub fn attributes(&self, shader: &Reflection, rectangle: &Rectangle) -> Vec<Attribute> {
        let mut slots = Vec::new();
        for input in &shader.inputs {
            if let Some(mut location) = input.location {
                collect_slots(input.name.clone(), &input.ty, &mut location, &mut slots);
            }
        }
        let named = |names: [&str; 2]| {
            names.iter().find_map(|name| slots.iter().find(|slot| slot.name == *name))
        };
        let position = named(["piglit_vertex", "gl_Vertex"]).map_or(0, |slot| slot.location);
        let coordinate = named(["piglit_texcoord", "gl_MultiTexCoord0"]).map(|slot| slot.location);
        let attribute = |slot: &Slot| {
            let is_for = |column: &&Column| {
                let rest = slot.name.strip_prefix(&column.name);
                matches!(rest, Some("" | "[0]")) && column.matrix_column == slot.matrix_column
            };
            let current = [self
                .current
                .get(&slot.name)
                .or(self.current.get(&slot.location.to_string()))
                .copied()
                .unwrap_or(UNSET)];
            let sources = [
                (slot.location == position).then_some(&rectangle.positions),
                (Some(slot.location) == coordinate).then_some(&rectangle.coordinates),
                self.columns.iter().find(is_for).map(|column| &column.values),
            ];
            let values = sources
                .into_iter()
                .flatten()
                .find(|values| !values.is_empty())
                .map_or(&current[..], Vec::as_slice);
            let is_wide = format_of(slot.scalar, 1).size() > 4;
            let format = format_of(slot.scalar, if is_wide { slot.lanes.into() } else { 4 });
            let encode = |value: &Value| match format.is_integer() {
                true => value.iter().flat_map(|&lane| (lane as i64 as u32).to_ne_bytes()).collect(),
                false => format.encode(*value),
            };
            Attribute {
                location: slot.location,
                format,
                bytes: values.iter().flat_map(encode).collect(),
                per_instance: false,
            }
        };
        let mut attributes: Vec<_> = slots.iter().map(attribute).collect();
        // Inputs that share a location share its values.
        attributes.sort_by_key(|attribute| attribute.location);
        attributes.dedup_by_key(|attribute| attribute.location);
        attributes
    }
}
