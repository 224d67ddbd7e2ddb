"""What users do in each app. No errand says whether it is risky: the app's storage does."""
