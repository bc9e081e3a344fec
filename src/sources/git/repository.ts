import { Checkout, NoCheckout } from "./checkout.js";

/** The older form of `Checkout.around`. */
export const Repository = {
  around(folder: string): Checkout | string {
    const checkout = Checkout.around(folder);
    return checkout instanceof NoCheckout ? checkout.complaint : checkout;
  },
};
