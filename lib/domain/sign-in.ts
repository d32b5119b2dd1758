/** next-auth passes the browser only a refusal's words, so the sign-in form knows this one by them. */
export const CODE_NEEDED = "Give the code from your authenticator app, or a recovery code.";
