//! A request to one of the routes that take pictures.

use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::IntoParams;

use super::{Form, Incoming, from_pairs};
use crate::http::problem::Result;
use crate::http::{App, Problem};
use crate::service::Error;
use crate::service::recognition::{Probe, Vector};
use engine::model::Framing;
use engine::surface::FOCAL_LENGTHS;

/// The options that every such route has.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Look {
    /// The gallery. By default the key's own, or `default`.
    pub collection: Option<String>,
    /// The picture is one face, however tight.
    #[serde(default)]
    cropped: bool,
    /// The smallest face to look for, in pixels. By default the collection's, or else all that can be recognised.
    #[param(minimum = 16, maximum = 100_000)]
    min_face: Option<u32>,
    /// Of a depth camera, in pixels, in place of the model's.
    #[param(minimum = 100, maximum = 5000)]
    focal_length: Option<f32>,
}

#[derive(Deserialize)]
struct VectorFields {
    model: Option<String>,
    doubt: Option<f32>,
}

/// At most `MOST` pictures, or coefficients in their place, and options of type `T` besides the common ones.
pub struct Upload<T, const MOST: usize = 1> {
    pub collection: Option<String>,
    pub framing: Framing,
    pub options: T,
    pub vector: Option<Vector>,
    form: Form,
}

impl<T: DeserializeOwned, const MOST: usize> FromRequest<App> for Upload<T, MOST> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let mut form = Form::read(Incoming::from_request(request, app).await?, &["image", "images"], MOST).await?;
        let mut take =
            |names: &[&str]| form.fields.extract_if(.., |(name, _)| names.contains(&name.as_str())).collect();
        let look: Look = from_pairs(take(&["collection", "cropped", "min_face", "focal_length"]))?;
        Error::unless(
            look.min_face.is_none_or(|size| (16..=100_000).contains(&size)),
            "min_face must be from 16 to 100000",
        )?;
        Error::unless(
            look.focal_length.is_none_or(|length| FOCAL_LENGTHS.contains(&length)),
            "focal_length must be from 100 to 5000",
        )?;
        let framing = Framing {
            cropped: look.cropped,
            min_face: look.min_face.map(|size| size as f32),
            focal_length: look.focal_length,
            ..Framing::default()
        };
        let mut vector = None;
        if let Some(coefficients) = form.coefficients.take() {
            let VectorFields { model, doubt } = from_pairs(take(&["model", "doubt"]))?;
            let model = model.ok_or(Error::BadVector("coefficients need the `model` that they came with".into()))?;
            Error::unless(form.pictures.is_empty(), "send a picture or coefficients, not both")?;
            vector = Some(Vector { model, coefficients, doubt });
        }
        Ok(Self {
            collection: look.collection,
            framing,
            options: from_pairs(std::mem::take(&mut form.fields))?,
            vector,
            form,
        })
    }
}

impl<T, const MOST: usize> Upload<T, MOST> {
    /// At least one.
    pub fn pictures(&self) -> Result<Vec<Bytes>> {
        let detail = "send a picture: as the body, as a multipart part named `image`, or as JSON {\"image\": base64}";
        if self.form.pictures.is_empty() {
            return Err(Problem::new(StatusCode::BAD_REQUEST, "no_picture", detail));
        }
        Ok(self.form.pictures.iter().map(|(_, file)| file.clone()).collect())
    }

    pub fn picture(&self) -> Result<Bytes> {
        Ok(self.pictures()?.remove(0))
    }

    pub fn probe(&self) -> Result<Probe> {
        match &self.vector {
            Some(vector) => Ok(Probe::Vector(vector.clone())),
            None => Ok(Probe::Picture(self.picture()?, self.framing)),
        }
    }
}
