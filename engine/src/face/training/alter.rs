//! Altered copies of a photo, so that news pictures can teach what door cameras see.

use std::sync::LazyLock;

use nalgebra::Vector3;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use rand_distr::StandardNormal;

use crate::face::{Shape, View, relief};
use crate::imaging::{Grey, Patch, Point, Pyramid, Similarity, upright};

/// Of the altered copies, this share has its head turned.
const TURNED_SHARE: f64 = 0.4;
/// A masked face must be found, so that its wearer can be told what is wrong.
const MASKED_SHARE: f64 = 0.03;

/// A photo with the landmarks of one face in it.
#[derive(Clone)]
pub struct Example {
    pub picture: Pyramid,
    pub shape: Shape,
}

pub fn normal(rng: &mut SmallRng, deviation: f32) -> f32 {
    deviation * rng.sample::<f32, _>(StandardNormal)
}

impl Example {
    /// The face and its surroundings, `width` pixels across and rolled by `roll` radians.
    pub fn framed(&self, width: f32, roll: f32) -> Self {
        let side = (1.9 * width) as usize;
        let view = View { width: side, height: side, unit: width, middle: 0.0 };
        let pose = self.shape.pose() * Similarity::new([0.0, 0.0].into(), -roll, 1.0);
        let shape = self.shape.mapped(&view.to_picture(&pose).inverse());
        Self { picture: Pyramid::new(view.cut(&self.picture, &pose).to_grey()), shape }
    }

    pub fn mirrored(&self) -> Self {
        let grey = self.picture.base();
        Self { picture: Pyramid::new(grey.mirrored()), shape: self.shape.mirrored(grey.width() as f32) }
    }

    /// A random mixture of every alteration, with the face at most `largest` pixels wide. Without
    /// `smudge` it stays clear enough for landmarks to be placed exactly.
    pub fn altered(&self, largest: f32, smudge: bool, rng: &mut SmallRng) -> Self {
        let sometimes_masked =
            |copy: Self, rng: &mut SmallRng| if rng.random_bool(MASKED_SHARE) { copy.muffled(rng) } else { copy };
        self.altered_after(sometimes_masked, (largest, smudge), rng)
    }

    /// As [`Example::altered`], with one more change that comes before those of the light and the camera.
    pub(super) fn altered_after(
        &self,
        change: fn(Self, &mut SmallRng) -> Self,
        (largest, smudge): (f32, bool),
        rng: &mut SmallRng,
    ) -> Self {
        let is_small = rng.random_bool(0.3);
        let width = if is_small {
            rng.random_range(if smudge { 18.0 } else { 26.0 }..largest)
        } else {
            largest * rng.random_range(0.85..1.0)
        };
        let roll = if rng.random_bool(0.3) { rng.random_range(-0.65..0.65) } else { normal(rng, 0.12) };
        let mut copy = self.framed(width, roll);
        if rng.random_bool(TURNED_SHARE) {
            copy = copy.turned(rng);
        }
        copy = change(copy, rng);
        type Step = fn(&Example, &mut SmallRng) -> Example;
        let steps: [(f64, Step); 8] = [
            (0.5, |copy, _| copy.mirrored()),
            (0.12, Self::bearded),
            (0.12, Self::covered),
            (0.3, Self::relit),
            (0.15, Self::backlit),
            (if smudge { 0.12 } else { 0.02 }, Self::soft),
            (0.7, Self::exposed),
            (0.3, Self::cropped),
        ];
        for (chance, step) in steps {
            if rng.random_bool(chance) {
                copy = step(&copy, rng);
            }
        }
        copy
    }

    /// Under one hard lamp, from anywhere but behind.
    pub fn relit(&self, rng: &mut SmallRng) -> Self {
        static LIGHTS: LazyLock<Vec<Pyramid>> = LazyLock::new(|| {
            let mut rng = SmallRng::seed_from_u64(0);
            let light = |_| {
                let (around, up): (f32, f32) = (rng.random_range(-1.9..1.9), rng.random_range(-0.7..1.2));
                Pyramid::new(relief::shading(Vector3::new(around.sin() * up.cos(), -up.sin(), around.cos() * up.cos())))
            };
            (0..200).map(light).collect()
        });
        let grey = self.picture.base();
        let nose = 0.7 * self.shape.nose_offset();
        let to_map = (self.shape.pose() * upright(nose.x, nose.y, 1.0) * relief::shading_to_face()).inverse();
        let light = Patch::warp(&LIGHTS[rng.random_range(0..LIGHTS.len())], &to_map, grey.width(), grey.height());
        let ambient = rng.random_range(-3.5f32..-0.7).exp();
        let gain = rng.random_range(1.0..1.7);
        let lit =
            self.shaded(|index, _, level| gain * level * (ambient + (1.0 - ambient) * light.levels[index] / 255.0));
        lit.noisy(rng.random_range(0.0..1.2), rng)
    }

    /// With another tone curve, and sensor noise.
    pub fn exposed(&self, rng: &mut SmallRng) -> Self {
        let gamma = normal(rng, 0.35).exp();
        let gain = if rng.random_bool(0.25) { rng.random_range(0.12..0.6) } else { rng.random_range(0.6..1.5) };
        let haze = if rng.random_bool(0.25) { rng.random_range(0.0..0.5) } else { 0.0 };
        let curve: Vec<f32> =
            (0..256).map(|level| 255.0 * gain * (haze + (1.0 - haze) * (level as f32 / 255.0).powf(gamma))).collect();
        let noise = gain
            * (1.0 - haze)
            * if rng.random_bool(0.3) { rng.random_range(3.0..12.0) } else { rng.random_range(0.0..3.0) };
        self.shaded(|_, _, level| curve[level as usize]).noisy(noise, rng)
    }

    /// Out of focus.
    pub fn soft(&self, rng: &mut SmallRng) -> Self {
        let sigma = self.shape.pose().scaling() * rng.random_range(0.012..0.04);
        Self { picture: Pyramid::new(self.picture.base().blurred(sigma)), shape: self.shape.clone() }
    }

    pub fn noisy(&self, deviation: f32, rng: &mut SmallRng) -> Self {
        // The sum of four bytes is near enough to normal, and several times quicker.
        let sum = |bytes: [u8; 4]| bytes.into_iter().map(f32::from).sum::<f32>();
        self.shaded(|_, _, level| level + deviation * (sum(rng.random()) - 510.0) / 148.0)
    }

    /// Cut close on every side, or by one edge.
    pub fn cropped(&self, rng: &mut SmallRng) -> Self {
        let pose = self.shape.pose();
        let grey = self.picture.base();
        let lone_edge = rng.random_bool(0.3).then(|| rng.random_range(0..4));
        let tight = [0.36..0.55, 0.28..0.7, 0.36..0.55, 0.42..0.75];
        let [left, top, right, bottom] = std::array::from_fn(|edge| match lone_edge {
            Some(lone) if lone == edge => rng.random_range(0.25..0.5),
            Some(_) => 2.0,
            None => rng.random_range(tight[edge].clone()),
        } * pose.scaling());
        let centre = pose * Point::origin();
        let x = (centre.x - left) as usize;
        let y = (centre.y - top) as usize;
        let width = ((centre.x + right) as usize).min(grey.width()) - x;
        let height = ((centre.y + bottom) as usize).min(grey.height()) - y;
        let shape = self.shape.mapped(&upright(-(x as f32), -(y as f32), 1.0));
        Self { picture: Pyramid::new(grey.region(x, y, width, height)), shape }
    }

    /// Dark before a bright surround, or the reverse, as under a flash or an infrared lamp.
    pub fn backlit(&self, rng: &mut SmallRng) -> Self {
        let (face, surround) = if rng.random_bool(0.5) {
            (rng.random_range(0.2..0.7), rng.random_range(150.0..255.0))
        } else {
            (1.2, rng.random_range(0.0..60.0))
        };
        self.shaded(|_, at, level| {
            let outside = (((at.x / 0.56).powi(2) + ((at.y + 0.08) / 0.8).powi(2) - 1.0) * 4.0).clamp(0.0, 1.0);
            face * level * (1.0 - outside) + outside * (0.85 * surround + 0.15 * level)
        })
    }

    /// Rough hair over the jaw and mouth.
    fn bearded(&self, rng: &mut SmallRng) -> Self {
        let tone = rng.random_range(0.15f32..1.2);
        let cover = rng.random_range(0.5f32..1.0);
        let length = rng.random_range(0.28..0.45);
        let shift = 0.5 * self.shape.nose_offset().x;
        let hair = tone * self.grey_at(Point::new(0.0, -0.1));
        self.shaded(|_, at, level| {
            let within = |y: f32, across: f32, down: f32| {
                ((1.0 - ((at.x - shift) / across).powi(2) - ((at.y - y) / down).powi(2)) * 3.0).clamp(0.0, 1.0)
            };
            let share = cover * within(0.1 + length, 0.46, length) * (1.0 - within(0.3, 0.17, 0.055));
            if share > 0.0 { level + share * (hair * rng.random_range(0.7..1.3) - level) } else { level }
        })
    }

    /// Something plain in front of a part of the face.
    fn covered(&self, rng: &mut SmallRng) -> Self {
        let centre = Point::new(rng.random_range(-0.6..0.6), rng.random_range(-0.6..0.7));
        let across = rng.random_range(0.08..0.3);
        let down = rng.random_range(0.08..0.22);
        let tone = rng.random_range(0.0..255.0);
        self.shaded(|_, at, level| {
            let is_under = ((at.x - centre.x) / across).powi(2) + ((at.y - centre.y) / down).powi(2) < 1.0;
            if is_under { 0.9 * tone + 0.1 * level } else { level }
        })
    }

    /// Behind a plain mask, from the nose down.
    pub fn masked(&self, tone: f32) -> Self {
        self.shaded(|_, at, level| {
            let is_under =
                at.y > -0.1 + 0.3 * at.x.abs() && (at.x / 0.48).powi(2) + ((at.y - 0.1) / 0.56).powi(2) < 1.0;
            if is_under { tone * (1.0 - at.x * at.x + 0.04 * (50.0 * at.y).sin()) } else { level }
        })
    }

    /// Behind a mask or a scarf of any cut, tone and weave, which hides the mouth and most of the nose.
    pub fn muffled(&self, rng: &mut SmallRng) -> Self {
        let light = self.grey_at(Point::new(0.0, -0.3)) / 150.0;
        let tone = rng.random_range(15.0..250.0) * light.min(1.0);
        let top = rng.random_range(-0.15..0.06);
        let slope = rng.random_range(-0.05..0.45);
        let half_width = rng.random_range(0.38..0.6);
        let bottom = rng.random_range(0.5..0.9);
        let squareness = rng.random_range(2..8);
        let pleats = if rng.random_bool(0.5) { rng.random_range(0.0..0.15) } else { 0.0 };
        let pleat_frequency = rng.random_range(20.0..70.0);
        let print = if rng.random_bool(0.2) { rng.random_range(0.0..0.4) } else { 0.0 };
        let bulge = rng.random_range(0.0..1.5);
        // Thin cloth shows a little of the shading beneath it.
        let cover = rng.random_range(0.88f32..1.1).min(1.0);
        let shift = 0.5 * self.shape.nose_offset().x;
        self.shaded(|_, at, level| {
            let x = at.x - shift;
            let reach = (x / half_width).abs().powi(squareness) + (at.y.max(0.0) / bottom).powi(squareness);
            if at.y < top + slope * x.abs() || reach > 1.0 {
                return level;
            }
            let wave = (pleat_frequency * (at.y + 0.3 * x * x)).sin();
            let pattern = pleats * wave + print * wave * (pleat_frequency * x).sin();
            level + cover * (tone * (1.0 - bulge * x * x + pattern) - level)
        })
    }

    /// Behind dark frames, with lenses that pass `clear` of the light.
    pub fn spectacled(&self, clear: f32, rim: f32) -> Self {
        self.shaded(|_, at, level| {
            let reach = (((at.x.abs() - 0.23) / 0.18).powi(4) + ((at.y + 0.19) / 0.115).powi(4)).powf(0.25);
            let is_bar = (at.y + 0.24).abs() < 0.07 * rim && at.x.abs() < 0.5;
            match reach {
                ..1.0 => clear * level,
                _ if reach < 1.0 + rim || is_bar => 0.15 * level,
                _ => level,
            }
        })
    }

    /// With its grey levels spread evenly over the face, as some cameras and archives do.
    pub fn equalised(&self) -> Self {
        let view = View { width: 32, height: 32, unit: 34.0, middle: 0.05 };
        let mut levels = view.cut(&self.picture, &self.shape.pose()).levels;
        levels.sort_by(f32::total_cmp);
        self.shaded(|_, _, level| 255.0 * levels.partition_point(|&other| other < level) as f32 / levels.len() as f32)
    }

    /// As crisp as a studio photo that has been scaled down.
    pub fn sharpened(&self, amount: f32) -> Self {
        let soft = self.picture.base().blurred(0.01 * self.shape.pose().scaling());
        self.shaded(|index, _, level| level + amount * (level - f32::from(soft.pixels()[index])))
    }

    /// Maps each pixel's index, face coordinates and level to a new level.
    pub fn shaded(&self, mut level: impl FnMut(usize, Point, f32) -> f32) -> Self {
        let grey = self.picture.base();
        let to_face = self.shape.pose().inverse();
        let shaded = Grey::from_fn(grey.width(), grey.height(), |x, y| {
            let index = y * grey.width() + x;
            let at = to_face * Point::new(x as f32 + 0.5, y as f32 + 0.5);
            (level(index, at, grey.pixels()[index].into()) + 0.5) as u8
        });
        Self { picture: Pyramid::new(shaded), shape: self.shape.clone() }
    }

    fn grey_at(&self, at: Point) -> f32 {
        Patch::warp(&self.picture, &(self.shape.pose() * upright(at.x, at.y, 0.05)), 1, 1).levels[0]
    }
}
