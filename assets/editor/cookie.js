// Keeps the sign-in over a reload. Streamlit can read a cookie, but not set one.
export default function ({ data: [data] }) {
  const secure = location.protocol === "https:" ? "; Secure" : "";
  document.cookie = `${data.name}=${data.value}; Path=/; SameSite=Strict${secure}`;
}
