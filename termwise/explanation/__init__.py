"""Why a model says what it says, as plain records."""
