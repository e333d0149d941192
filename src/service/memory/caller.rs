//! Who is asking.

use std::sync::Arc;

use super::keyring::{Key, Role};
use crate::service::error::{Error, Result};
use crate::service::names::{Name, group_key};
use crate::store::keys::TokenRow;

#[derive(Clone)]
pub struct Caller {
    pub key: Arc<Key>,
    /// An enrolment token acts for the key that made it, in one collection and for one subject.
    pub token: Option<Arc<TokenRow>>,
}

/// Whom memory and worker time are charged to. All the tokens of a key share one, apart from the key's own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Account {
    key: String,
    is_token: bool,
}

impl Account {
    pub fn of_door(id: &str) -> Self {
        Self { key: id.into(), is_token: false }
    }
}

impl Caller {
    /// `None` for an enrolment token.
    pub fn role(&self) -> Option<Role> {
        self.token.is_none().then_some(self.key.terms.role)
    }

    pub fn is_admin(&self) -> bool {
        self.role() == Some(Role::Admin)
    }

    pub fn is_device(&self) -> bool {
        self.role() == Some(Role::Device)
    }

    pub fn account(&self) -> Account {
        Account { key: self.key.id.clone(), is_token: self.token.is_some() }
    }

    /// The only collection that it sees.
    pub fn collection(&self) -> Option<&str> {
        self.token.as_ref().map(|token| token.collection.as_str()).or(self.key.collection.as_deref())
    }

    /// The only subject that it can enroll.
    pub fn subject(&self) -> Option<Name> {
        self.token.as_ref().map(|token| Name::stored(&token.subject))
    }

    pub fn sees(&self, collection: &str) -> bool {
        self.collection().is_none_or(|own| own == collection)
    }

    pub fn sees_key(&self, key: &Key) -> bool {
        self.collection().is_none_or(|own| key.collection.as_deref() == Some(own))
    }

    /// Whether it may put a visitor in all these groups.
    pub fn may_give(&self, groups: &[String]) -> bool {
        let own = Vec::from_iter(self.key.terms.groups.iter().map(|group| group_key(group)));
        self.is_admin() || groups.iter().all(|group| own.contains(&group_key(group)))
    }

    pub fn check_unbound(&self) -> Result<()> {
        match self.collection() {
            None => Ok(()),
            Some(_) => Err(Error::Forbidden("act outside its collection")),
        }
    }
}
