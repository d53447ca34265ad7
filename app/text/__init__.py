"""Every sentence, caption and table layout. No Qt."""
