//! Cocos2d-x actions, ported bit for bit.
