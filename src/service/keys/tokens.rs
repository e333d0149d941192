//! Single-use tokens, with which a phone enrolls one person.

use std::sync::Arc;

use super::Keys;
use super::secret::{Secret, TOKEN_PREFIX};
use crate::service::error::{Error, Result};
use crate::service::events::{Action, Entry};
use crate::service::memory::Caller;
use crate::service::names::Name;
use crate::store::keys::{self, TokenRow};

pub struct IssuedToken {
    pub secret: String,
    pub expires: i64,
}

impl Keys {
    pub async fn create_token(
        &self,
        caller: &Caller,
        collection: Option<&str>,
        subject: &Name,
        seconds: u32,
    ) -> Result<IssuedToken> {
        Error::unless((1..=86_400).contains(&seconds), "a token lasts from 1 to 86400 seconds")?;
        let (mut write, collection) = self.database.write_in(caller, collection).await?;
        let secret = Secret::new(TOKEN_PREFIX);
        let expires = write.now() + 1000 * i64::from(seconds);
        let row = TokenRow {
            hash: secret.hash(),
            issuer: caller.key.id.clone(),
            collection: collection.name.clone(),
            subject: subject.as_str().into(),
            expires,
        };
        keys::insert_token(&mut write.db, row).await?;
        let id = collection.people().id(subject);
        write.audit(Entry::new(Action::TokenCreate).within(&collection.name).about(id));
        write.commit().await?;
        Ok(IssuedToken { secret: secret.0, expires })
    }

    pub(super) async fn bearer_of(&self, hash: blake3::Hash) -> Result<Caller> {
        let token = keys::token(&mut self.database.read().await?, &hash.to_hex(), self.clock.now()).await?;
        let token = token.ok_or(Error::Unauthorised)?;
        let key = self.keyring.by_id(&token.issuer).ok_or(Error::Unauthorised)?;
        Ok(Caller { key, token: Some(Arc::new(token)) })
    }
}
