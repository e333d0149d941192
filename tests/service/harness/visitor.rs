use engine::face::drawn;
use engine::imaging::Grey;
use serde_json::Value;

use super::{Client, model};

/// A drawn person's head, turned by these degrees: toward the picture's right, and downward.
pub fn head(person: u64, turn: [f32; 2]) -> Grey {
    drawn::turned(model().finder(), person, 2, turn)
}

/// The picture as a camera's `number`th frame, which no other frame equals.
pub fn frame(picture: &Grey, number: usize) -> Vec<u8> {
    let mut pixels = picture.pixels().to_vec();
    pixels[..size_of::<usize>()].copy_from_slice(&number.to_le_bytes());
    Grey::new(picture.width(), picture.height(), pixels).to_png()
}

/// Someone who looks ahead, and then turns to either side.
pub fn turning(person: u64) -> Vec<Grey> {
    (0..30).map(|step| head(person, [30.0 * (step as f32 * 0.21).sin(), 0.0])).collect()
}

/// How to hold the head for a prompt.
pub fn turn_for(prompt: &Value) -> [f32; 2] {
    match prompt.as_str() {
        Some("turn_left") => [28.0, 0.0],
        Some("turn_right") => [-28.0, 0.0],
        Some("look_up") => [0.0, -24.0],
        Some("look_down") => [0.0, 24.0],
        _ => [0.0, 0.0],
    }
}

impl Client {
    /// Sends frames as a device, and gives what the door said to the first that opened it, or else to the last.
    pub fn visit(&self, frames: impl IntoIterator<Item = Vec<u8>>) -> Value {
        let mut door = Value::Null;
        for frame in frames {
            door = self.call("POST /v1/identify", frame).expect(200)["door"].take();
            if door["opened"] == true {
                break;
            }
        }
        door
    }
}

pub fn film(pictures: &[Grey]) -> Vec<Vec<u8>> {
    pictures.iter().enumerate().map(|(number, picture)| frame(picture, number)).collect()
}

/// Someone who stands still.
pub fn standing(person: u64) -> Vec<Vec<u8>> {
    film(&vec![head(person, [0.0, 0.0]); 5])
}
