"""The pages' widgets and session state. Only this package imports Streamlit."""
